"""Replays past changes, each with only what was known before it."""

from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

from council.app.backtest.judges import (
    BareDiffComparison,
    Judged,
    JudgeScore,
    caveats,
    compare,
    judgements_of,
    score_judges,
)
from council.app.backtest.runner import (
    BacktestCase,
    BacktestProgress,
    BacktestRequest,
    BacktestRunner,
)
from council.app.backtest.sampler import DAY, PROVEN, BacktestSampler, PastChange
from council.app.evidence_request import visibility_for
from council.app.requests import Observer
from council.app.workspace import Workspace
from council.evidence.diff.items import diff_item
from council.evidence.request import EvidenceRequest
from council.history import History
from council.model.errors import CouncilError
from council.model.events import Remark
from council.model.text import clip, estimate_tokens
from council.privacy.ignore import Visibility, ignore_rules
from council.repo.diff import read_changes
from council.repo.objects import blob_reader
from council.repo.subject import commit_subject
from council.staleness.history_reader import HistoryReader

_USUAL_CASES = 20
_DIFF_SHARE = 0.6  # of the window; the rest is for the evidence around the diff


@dataclass(frozen=True)
class ChangesReport:
    run: BacktestProgress
    cases: list[Judged]  # the finished ones
    scores: list[JudgeScore]
    notes: list[str]
    comparison: BareDiffComparison | None = None

    def as_json(self) -> dict[str, Any]:
        cases = [
            asdict(change)
            | {"said": judgements_of(self.run, result), "failure": result.failure or None}
            for change, result in self.cases
        ]
        scores = [asdict(score) for score in self.scores]
        results = {"scores": scores, "cases": cases, "notes": self.notes}
        bare = {"bare_diff": asdict(self.comparison)} if self.comparison else {}
        return asdict(self.run) | results | bare


async def backtest_changes(
    workspace: Workspace, request: BacktestRequest, observer: Observer
) -> ChangesReport:
    wanted = _USUAL_CASES if request.cases is None else request.cases
    if wanted < 2 or wanted % 2:
        raise CouncilError("--cases must be even, as changes are drawn in pairs.", "Try 20.")
    repo, records = workspace.repo, workspace.settings.records
    if not (head := repo.head()):
        raise CouncilError("This repository has no commits to replay.")
    # No context command, file or note: they would speak of today. Today's ignore rules do apply.
    today = EvidenceRequest(commit_subject(repo, None, head), Visibility(workspace.redact, records))
    runner = BacktestRunner(workspace, request, observer)
    window = runner.session(today).budget.window
    observer.emit(Remark("Drawing cases from history."))
    changes, hidden = _sample(workspace, today, wanted, request.max_lines, window)
    for change in changes:
        subject = commit_subject(repo, change.base, change.sha)
        name = f"{change.sha[:10]} {clip(change.subject, 48)} [{change.label}]"
        evidence_request = EvidenceRequest(subject, visibility_for(workspace, subject, hidden))
        runner.add(name, evidence_request, as_of=change.base)
        if request.compare:
            runner.add(f"{name}, bare diff", evidence_request, as_of=change.base, bare=True)
    run = await runner.run()
    judged, bare = (_judged(changes, runner.cases, each) for each in (False, True))
    comparison = None
    if request.compare:  # both tables score the same changes
        both = {each.change.sha for each in judged} & {each.change.sha for each in bare}
        judged, bare = ([x for x in arm if x.change.sha in both] for arm in (judged, bare))
        comparison = compare(run, judged, bare, runner.cases)
    notes = caveats(run, judged)
    if len(changes) < wanted:
        notes.insert(0, f"History gave {len(changes)} of the {wanted} cases asked for.")
    return ChangesReport(run, judged, score_judges(run, judged), notes, comparison)


def _judged(changes: list[PastChange], cases: list[BacktestCase], bare: bool) -> list[Judged]:
    """The finished cases of one sort, each with its change."""
    pairs = zip(changes, (case for case in cases if case.bare == bare), strict=False)
    return [Judged(change, case.result) for change, case in pairs if case.result]


def _sample(
    workspace: Workspace, today: EvidenceRequest, wanted: int, max_lines: int, window: int
) -> tuple[list[PastChange], list[str]]:
    """The cases, and the former names of the files that are kept from seats today."""
    repo, records = workspace.repo, today.visibility.records
    ignored = ignore_rules(repo, today.subject, today.visibility)
    with History(repo, today.subject.head, records) as history, blob_reader(repo) as read_blob:
        hidden = {old for old, new in history.renames.items() if ignored(new)}

        def usable(change: PastChange) -> bool:
            """A change that seats could read only in part would test the window, not the panel."""
            if change.lines > max_lines or any(ignored(p) or p in hidden for p in change.paths):
                return False
            diffs = map(diff_item, read_changes(repo, change.base, change.sha, records))
            return sum(estimate_tokens(item.text) for item in diffs) <= window * _DIFF_SHARE

        past = HistoryReader(history, lambda folder: None, read_blob, workspace.screen)
        pairs = BacktestSampler(repo, past, records).pairs(usable)
        changes = [change for pair in islice(pairs, wanted // 2) for change in pair]
    if not changes:
        cause = (
            f"History has no reverted or quickly fixed change of up to {max_lines} lines that fits "
            f"the panel's window and has a kept one, at least {PROVEN // DAY} days old, to match."
        )
        remedy = "Raise --max-lines, or use --questions."
        raise CouncilError(cause, "Run `git fetch --unshallow`." if repo.shallow else remedy)
    redacted = [replace(change, subject=workspace.redact(change.subject)) for change in changes]
    return redacted, sorted(hidden)
