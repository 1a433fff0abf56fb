"""`council stats`: scores advice only where an outcome really tested it."""

from collections.abc import Mapping

from council.app.log.read import Log
from council.app.workspace import Workspace
from council.model.base import INCONCLUSIVE
from council.model.scoreboard import RatedVerdict, SeatScore, Tally, scoreboard
from council.model.state import Decision, EntrySummary
from council.repo.delivery import ReviewedEdits
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import blob_reader
from council.repo.record_log import read_record_log

_UNKNOWN = "git can no longer show whether its change was merged as the panel saw it"


def score_seats(workspace: Workspace, log: Log) -> list[SeatScore]:
    repo, tallies, ratings = workspace.repo, log.index.tallies(), {}
    with blob_reader(repo) as read_object:
        edits, arrivals = ReviewedEdits(repo, read_object), _arrivals(workspace)
        for decision in log.decisions:
            outcome = next((e for e in reversed(decision.entries) if e.kind == "outcome"), None)
            advice = decision.advice_before(outcome)
            if not (outcome and advice and advice.path in tallies):
                continue
            tally = tallies[advice.path]
            left_out = _never_tested(decision, advice, outcome, tally)
            if not left_out and advice.ballot == "change":
                left_out = _UNKNOWN
                with skipping_unreadable_history(repo):
                    left_out = _other_code(workspace, edits, arrivals, advice, outcome, tally)
            ratings[decision.id] = RatedVerdict(advice.id, outcome.rating == "good", left_out)
    return scoreboard(log.decisions, tallies, ratings)


def _never_tested(
    decision: Decision, advice: EntrySummary, outcome: EntrySummary, tally: Tally
) -> str:
    """Why the record alone shows that the outcome says nothing of the advice; else empty."""
    before = decision.entries[: decision.entries.index(outcome)]
    if outcome.rating == "mixed":
        return "its outcome was mixed, which proves nobody right"
    if advice.ballot == "change":
        if not decision.merged:
            return "its change was never merged"
    elif decision.status == "rejected" and not any(each.kind == "accept" for each in before):
        return "it was rejected, so the advice was never tried"
    elif not (decision.adr or any(each.kind in ("accept", "record") for each in decision.entries)):
        return "nobody accepted it, so nothing shows that the advice was followed"
    elif advice.kind == "revisit" or (decision.adr and advice.ruling):
        return "the panel sat only after the decision was made"
    elif (tally.chair_verdict or tally.leader) in (None, INCONCLUSIVE):
        return "the panel reached no verdict, so nothing shows what went ahead"
    if outcome.rating == "good" and any(each.ruling == "reversed" for each in before):
        return "a revisit had reversed it before the good outcome"
    return ""


def _other_code(
    workspace: Workspace,
    edits: ReviewedEdits,
    arrivals: Mapping[str, str],
    advice: EntrySummary,
    outcome: EntrySummary,
    tally: Tally,
) -> str:
    """Why the outcome is of other code than the panel saw; else empty.

    A fix after a bad outcome's cause had shipped changes nothing, but a good outcome says nothing
    against an objection that was acted on at any time before it.
    """
    files = [file for file in advice.anchor.files if file.path in advice.paths]
    objected = any(seat.position in ("revise", "reject") for seat in tally.seats)
    if not (merge := arrivals.get(advice.path)):
        return _UNKNOWN
    judged_at = arrivals.get(outcome.path) or workspace.repo.head() or merge
    landed = edits.landed(files, merge)
    # The record of uncommitted edits may be committed before they are.
    if advice.anchor.uncommitted and not landed and edits.landed(files, judged_at):
        landed, merge = True, judged_at
    elif objected and edits.other_paths(advice.anchor.files, merge, workspace.settings.records):
        landed = False
    if landed is False:
        return "its change was edited after the panel saw it, so other code was merged"
    if landed is None and objected:
        return _UNKNOWN
    if outcome.rating == "good" and edits.are_undone(files, judged_at):
        return "its change was undone before the good outcome"
    faulted = tally.faulted_paths or advice.paths
    if outcome.rating == "good" and objected and edits.differ(faulted, merge, judged_at):
        return "the code that a seat objected to was changed before the good outcome"
    return ""


def _arrivals(workspace: Workspace) -> dict[str, str]:
    """The commit that brought each entry to the default branch."""
    found: dict[str, str] = {}
    for tip in workspace.default_branches.values():
        found = read_record_log(workspace.repo, tip, workspace.settings.records).arrivals | found
    return found
