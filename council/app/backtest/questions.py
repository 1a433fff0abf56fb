"""Scores the verdict against each seat alone, on questions with known answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from council.app.backtest.figures import Figure, mean, share
from council.app.backtest.question_file import Question, read_questions, words_of
from council.app.backtest.results import CaseResult
from council.app.backtest.runner import BacktestProgress, BacktestRequest, BacktestRunner
from council.app.evidence_request import user_text, visibility_for
from council.app.requests import Observer
from council.app.workspace import Workspace
from council.evidence.request import EvidenceRequest
from council.model.errors import CouncilError
from council.model.opinion import Opinion
from council.model.synthesis import Synthesis
from council.model.text import clip
from council.repo.objects import list_tree, worktree_blob


@dataclass(frozen=True)
class Match:
    """One question: a seat's opinion beside the verdict, both cut to the shorter's length."""

    words: int = 0  # 0 if either gave no answer, and then neither scores
    seat: Sequence[str] = ()  # the considerations covered
    verdict: Sequence[str] = ()


@dataclass(frozen=True)
class Answered:
    question: str
    expected: list[str]
    matches: dict[str, Match]  # by seat
    failure: str | None


@dataclass(frozen=True)
class SeatCoverage:
    seat: str
    seat_covered: Figure  # of all the expected considerations
    verdict_covered: Figure
    words: Figure  # compared, a question
    verdict_won: int  # questions
    tied: int
    seat_won: int
    failed: int
    seconds: Figure  # of the seat alone, a question
    cost_usd: Figure


@dataclass(frozen=True)
class QuestionsReport:
    run: BacktestProgress
    questions: list[Answered]
    scores: list[SeatCoverage]
    seconds: Figure  # of the whole panel, a question
    cost_usd: Figure

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return {**fields.pop("run"), **fields}


async def backtest_questions(
    workspace: Workspace, file: Path, request: BacktestRequest, observer: Observer
) -> QuestionsReport:
    if request.panel.quick:
        raise CouncilError("--questions scores the chair's verdict, which --quick skips.")
    file = workspace.cwd / file
    questions = read_questions(file)[: request.cases]
    subject = workspace.code_today()
    visibility = visibility_for(workspace, subject, _answer_keys(workspace, file, subject.tree))
    runner = BacktestRunner(workspace, request, observer)
    for number, question in enumerate(questions, 1):
        text = user_text(workspace, question.ask, f"Question {number}")
        evidence_request = EvidenceRequest(subject, visibility, text, with_diff=False)
        runner.add(clip(text, 60), evidence_request)
    run = await runner.run()
    seats = [seat.name for seat in run.panel]
    results = [case.result for case in runner.cases if case.result]
    answered = [
        Answered(
            case.inputs.question,
            [*question.expect],
            {seat: _match(question, result, seat) for seat in seats},
            result.failure or None,
        )
        for question, case in zip(questions, runner.cases, strict=True)
        if (result := case.result)
    ]
    return QuestionsReport(
        run,
        answered,
        [_score(seat, answered, results) for seat in seats],
        mean(result.in_all.seconds for result in results),
        mean(result.in_all.cost_usd for result in results),
    )


def _answer_keys(workspace: Workspace, file: Path, tree: str) -> list[str]:
    """The paths of the question file and its copies, which hold the answers and must be hidden."""
    repo = workspace.repo
    blob = worktree_blob(repo, str(file))
    paths = [path for path, each in list_tree(repo, tree).items() if each.blob == blob]
    with suppress(CouncilError):  # it is outside the repository
        paths.append(workspace.relative(str(file.resolve())))
    return paths


def _match(question: Question, result: CaseResult, seat: str) -> Match:
    if result.synthesis is None or seat not in result.opinions:
        return Match()
    own, final = _opinion_words(result.opinions[seat]), _verdict_words(result.synthesis)
    length = min(len(own), len(final))
    return Match(length, question.covered(own[:length]), question.covered(final[:length]))


def _opinion_words(opinion: Opinion) -> list[str]:
    """The opinion's words, from its answer to its grounds, so that a cut loses the least."""
    parts = [
        *(opinion.stance, opinion.recommendation),
        *(reason.text for reason in opinion.reasons),
        *(f"{finding.title} {finding.detail}" for finding in opinion.findings),
        *(*opinion.tradeoffs, *opinion.assumptions, opinion.would_change_mind),
    ]
    return words_of(" ".join(parts))


def _verdict_words(synthesis: Synthesis) -> list[str]:
    parts = [
        *(synthesis.chair_verdict or synthesis.verdict, synthesis.recommendation),
        *(*synthesis.consensus, *synthesis.risks, *synthesis.divergence),
        *(f"{option.pros} {option.cons}" for option in synthesis.options),
        *(assumption.text for assumption in synthesis.assumptions),
        *(synthesis.next_step, *synthesis.evidence_needed),
    ]
    return words_of(" ".join(parts))


def _score(seat: str, answered: list[Answered], results: list[CaseResult]) -> SeatCoverage:
    expected = sum(len(each.expected) for each in answered)
    matches = [each.matches[seat] for each in answered if each.matches[seat].words]
    leads = [len(match.verdict) - len(match.seat) for match in matches]
    expenses = [result.of_opinions(seat) for result in results]
    return SeatCoverage(
        seat=seat,
        seat_covered=share(sum(len(match.seat) for match in matches), expected),
        verdict_covered=share(sum(len(match.verdict) for match in matches), expected),
        words=mean(match.words for match in matches),
        verdict_won=sum(lead > 0 for lead in leads),
        tied=leads.count(0),
        seat_won=sum(lead < 0 for lead in leads),
        failed=len(answered) - len(matches),
        seconds=mean(each.seconds for each in expenses),
        cost_usd=mean(each.cost_usd for each in expenses),
    )
