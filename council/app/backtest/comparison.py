"""Compares what a panel said with council's evidence and with the bare diff, case by case."""

from dataclasses import dataclass

from council.app.backtest.figures import Figure, mean
from council.app.backtest.judges import Judged, JudgeScore, judgements_of, score_judges
from council.app.backtest.runner import BacktestCase, BacktestProgress
from council.model.text import estimate_tokens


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
    """`full` and `bare` hold the same changes, in the same order."""
    scores, disagreements = score_judges(run, bare), []
    for judge in (each.judge for each in scores):
        pairs = [
            (_is_right(run, judge, with_evidence), _is_right(run, judge, without))
            for with_evidence, without in zip(full, bare, strict=True)
        ]
        disagreements.append(
            Disagreement(judge, pairs.count((True, False)), pairs.count((False, True)))
        )
    return BareDiffComparison(
        scores,
        disagreements,
        evidence_tokens=mean(_tokens(case) for case in cases if not case.bare),
        bare_diff_tokens=mean(_tokens(case) for case in cases if case.bare),
    )


def _is_right(run: BacktestProgress, judge: str, case: Judged) -> bool:
    flagged = judgements_of(run, case.result)[judge] == "flagged"
    return flagged == (case.change.label != "kept")


def _tokens(case: BacktestCase) -> int:
    return sum(estimate_tokens(item.text) for item in case.inputs.pack.items)
