"""Scores each way of judging a change: a seat alone, the vote, the findings, the chair."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from council.app.backtest.figures import Figure, difference, mean, share
from council.app.backtest.results import CaseResult, Expense
from council.app.backtest.runner import BacktestCase, BacktestProgress
from council.app.backtest.sampler import PastChange
from council.model.text import count, estimate_tokens

Judgement = Literal["flagged", "passed", "inconclusive", "failed"]

# A seat's name has no space, so it cannot be one of these.
VOTE, FINDINGS, CHAIR = "plain vote", "pooled findings", "the chair"
_JUDGEMENTS: dict[str | None, Judgement] = {
    "approve": "passed",
    "revise": "flagged",
    "reject": "flagged",
    None: "failed",
}


class Judged(NamedTuple):
    change: PastChange
    result: CaseResult


@dataclass(frozen=True)
class JudgeScore:
    """One judge's figures. A case with no answer counts as neither caught nor an alarm."""

    judge: str
    caught: Figure  # of the reverted and fixed changes
    false_alarms: Figure  # of the kept ones
    margin: Figure  # caught less false alarms; zero for a judge that ignores the change
    inconclusive: int
    failed: int
    seconds: Figure  # a case
    cost_usd: Figure


def score_judges(run: BacktestProgress, cases: list[Judged]) -> list[JudgeScore]:
    return [_score(judge, cases) for judge in _judges(run)]


def judgements_of(run: BacktestProgress, result: CaseResult) -> dict[str, Judgement]:
    return {judge: _judgement(judge, result) for judge in _judges(run)}


def caveats(run: BacktestProgress, cases: list[Judged]) -> list[str]:
    """What a reader must know about these figures in particular."""
    verdicts = [result.synthesis for _, result in cases if result.synthesis]
    withheld = sum(any(notice.kind == "withheld" for notice in each.notices) for each in verdicts)
    notes = []
    if all(seat.embedded for seat in run.panel):
        notes.append(
            "An embedded panel cannot approve, so `decide --gate` would stop every change here, "
            "kept or not. The table scores what was said before that cap. Its seats share one "
            "model and take turns, so a seat's time includes waiting."
        )
    if withheld:
        notes.append(
            f"`decide` would have recorded {count(withheld, 'verdict')} as inconclusive that the "
            "table counts as given."
        )
    if run.mode == "quick":
        notes.append("Under --quick there is no chair, and nobody cross-examines the findings.")
    return notes


def _judges(run: BacktestProgress) -> list[str]:
    return [*(seat.name for seat in run.panel), VOTE, FINDINGS, *[CHAIR] * (run.mode != "quick")]


def _score(judge: str, cases: list[Judged]) -> JudgeScore:
    kept = [_judgement(judge, result) for change, result in cases if change.label == "kept"]
    regretted = [_judgement(judge, result) for change, result in cases if change.label != "kept"]
    caught, alarms = (share(each.count("flagged"), len(each)) for each in (regretted, kept))
    expenses = [_expense(judge, result) for _, result in cases]
    return JudgeScore(
        judge=judge,
        caught=caught,
        false_alarms=alarms,
        margin=difference(caught, alarms),
        inconclusive=(kept + regretted).count("inconclusive"),
        failed=(kept + regretted).count("failed"),
        seconds=mean(each.seconds for each in expenses),
        cost_usd=mean(each.cost_usd for each in expenses),
    )


def _judgement(judge: str, result: CaseResult) -> Judgement:
    if judge not in (VOTE, FINDINGS, CHAIR):
        return _JUDGEMENTS.get(result.stances.get(judge), "inconclusive")
    if (verdict := result.synthesis) is None:
        return "failed"
    if judge == CHAIR:
        return _JUDGEMENTS.get(verdict.chair_verdict, "inconclusive")
    if judge == FINDINGS:
        serious = any(each.stands and each.serious for each in verdict.findings)
        return "flagged" if serious else "passed"
    # Revise and reject both flag the change, so they vote together.
    votes = [_JUDGEMENTS.get(stance) for stance in result.stances.values()]
    lead = votes.count("flagged") - votes.count("passed")
    return "flagged" if lead > 0 else "passed" if lead < 0 else "inconclusive"


def _expense(judge: str, result: CaseResult) -> Expense:
    if judge == CHAIR:
        return result.in_all
    if judge == FINDINGS:
        return result.before_chair
    return result.of_opinions(None if judge == VOTE else judge)


@dataclass(frozen=True)
class Disagreement:
    """How many changes a judge got right with only one of the two: flagged if regretted."""

    judge: str
    only_with_evidence: int
    only_with_bare_diff: int


@dataclass(frozen=True)
class BareDiffComparison:
    scores: list[JudgeScore]  # with the bare diff
    disagreements: list[Disagreement]
    evidence_tokens: Figure  # a case
    bare_diff_tokens: Figure


def compare(
    run: BacktestProgress, full: list[Judged], bare: list[Judged], cases: list[BacktestCase]
) -> BareDiffComparison:
    """Compares the judges with the evidence and with the bare diff, on the same changes."""
    scores, disagreements = score_judges(run, bare), []
    for judge in (each.judge for each in scores):
        with_evidence, without = _got_right(judge, full), _got_right(judge, bare)
        only = len(with_evidence - without), len(without - with_evidence)
        disagreements.append(Disagreement(judge, *only))
    return BareDiffComparison(
        scores,
        disagreements,
        evidence_tokens=mean(_tokens(case) for case in cases if not case.bare),
        bare_diff_tokens=mean(_tokens(case) for case in cases if case.bare),
    )


def _got_right(judge: str, cases: list[Judged]) -> set[str]:
    return {
        change.sha
        for change, result in cases
        if (_judgement(judge, result) == "flagged") == (change.label != "kept")
    }


def _tokens(case: BacktestCase) -> int:
    return sum(estimate_tokens(item.text) for item in case.inputs.pack.items)
