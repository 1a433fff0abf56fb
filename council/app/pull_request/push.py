"""Handles a push to a pull request: whether to review it, and whether its gate passes."""

from council.app.deliberate.gate import objections
from council.app.log.read import read_log
from council.app.pull_request import publish
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import Job, JobOptions
from council.app.pull_request.review import PullRequestReview, open_review
from council.app.pull_request.state import VerdictSummary
from council.app.workspace import Workspace
from council.history.build import index_file
from council.model.errors import CouncilError, NoSeats
from council.model.globs import matches
from council.model.state import EntrySummary, replay
from council.repo.ancestry import commit_before, commit_behind
from council.repo.diff import FileChange
from council.repo.gaps import skipping_unreadable_history
from council.seats.provider import provider
from council.store.history import summaries_at

RECENT_COMMITS = 10_000
_GATE_FAILED = 1
_TRIPWIRES_NAMED = 5


def on_push(job: Job, pull: PullRequest) -> None:
    """Reviews an open pull request, unless the job's options leave it out."""
    if reason := _pull_filter(job.options, pull):
        return job.result.skip(reason)
    with open_review(job, RunnerClone(job), pull) as review:
        _limit_history(review.workspace, review.subject.base or pull.head)
        if reason := _path_filter(job.options, review.patch.changes):
            job.result.skip(reason)
        elif failures := _gate_failures(review, _verdict(review)):
            job.result.fail(f"The gate did not pass: {'; '.join(failures)}.", _GATE_FAILED)
    return None


def _verdict(review: PullRequestReview) -> VerdictSummary | None:
    """Obtains and publishes the verdict on this patch, or says why there is none."""
    job = review.job
    if _outdated(review):
        job.result.skip("the pull request has a newer commit or base, which has its own run.")
        if review.judged:
            publish.conclude(job.result, review.judged)
        return review.judged
    if not (reason := job.secrets_withheld or missing_key(review.workspace, job.remedies.no_key)):
        try:
            return publish.deliberation(review)
        except NoSeats:
            reason = f"No model key is set. {job.remedies.no_key}"
        except CouncilError as error:
            publish.failure(review, error)
            return None
    if review.judged:  # as when a maintainer has asked for a verdict on a fork's pull request
        return publish.repeat(review, review.judged)
    publish.no_verdict(review, reason)
    return None


def _outdated(review: PullRequestReview) -> bool:
    """Whether the pull request has a newer head or base branch than this job's."""
    comment, head = review.comment, review.state.head
    if head and head == review.job.previous_head:
        return False  # this push is next in line, which saves asking
    with review.job.result.attempt("The pull request's present head is unknown."):
        return comment.writable and not comment.is_current()
    comment.writable = comment.writable and head in ("", review.pull.head)
    return False


def _gate_failures(review: PullRequestReview, verdict: VerdictSummary | None) -> list[str]:
    """Says why the gate does not pass. It never passes for want of a verdict."""
    if review.job.options.gate == "false":
        return []
    if review.job.options.gate == "tripwires":
        return [text.rstrip(".") for text in review.checked.failures[:_TRIPWIRES_NAMED]]
    if not (verdict and verdict.gate):
        return ["no full panel has judged this patch"]
    if not verdict.gate.passed:
        return verdict.gate.reasons or ["it was not approved"]
    if not (folder := review.state.folder):
        return []
    # The branch's entries can object to a pass, but never open a gate.
    screened = review.workspace.screen.summaries
    pushed, damage = summaries_at(review.workspace.repo, review.pull.head, folder, screened)
    decisions = replay([*pushed, *screened([*map(EntrySummary.of, review.record.entries)])])
    return [x for each in decisions for x in objections(each, review.patch, damage, verdict.entry)]


def _pull_filter(options: JobOptions, pull: PullRequest) -> str | None:
    """Says why this pull request is not reviewed, if it is not."""
    labels = {label.lower() for label in pull.labels}
    if pull.draft and not options.drafts:
        return "the pull request is a draft."
    if skipping := [name for name in options.skip_labels if name.lower() in labels]:
        return f"the pull request has the label {skipping[0]}."
    if options.labels and not labels & {name.lower() for name in options.labels}:
        return f"the pull request has none of the labels {', '.join(options.labels)}."
    return None


def _path_filter(options: JobOptions, changes: list[FileChange]) -> str | None:
    """Says why these changes are not reviewed. If one file passes the filters, all are."""
    if not changes:
        return "the pull request changes nothing but decision records, if that."
    paths = [path for change in changes for path in (change.path, change.old_path) if path]
    for path in paths:
        wanted = not options.paths or any(matches(each, path) for each in options.paths)
        if wanted and not any(matches(each, path) for each in options.skip_paths):
            return None
    return "no changed file passes `paths` and `skip-paths`."


def missing_key(workspace: Workspace, remedy: str) -> str | None:
    """Names a configured seat whose key is not set, which is no reason to fail the job."""
    for spec in workspace.settings.named_panel:
        seat = workspace.settings.seat_config(spec)
        names = provider(seat.provider).needed_key_variables(seat)
        if names and not any(map(workspace.environ.get, names)):
            return f"The key of the seat `{spec}` is not set. {remedy}"
    return None


def _limit_history(workspace: Workspace, base: str) -> None:
    """Leaves all but the recent commits before `base` unread, unless they are indexed already.

    A new runner would otherwise index all of a very long history for one push.
    Everything since the oldest standing tripwire is still read, since a gate depends on the renames
    and the churn that came after it.
    """
    repo = workspace.repo
    if index_file(repo, workspace.settings.records).exists():
        return
    with skipping_unreadable_history(repo):
        if not (unread := commit_behind(repo, base, RECENT_COMMITS)):
            return
        wired = [each for each in read_log(workspace).decisions if each.stands and each.wires]
        times = [entry.time for decision in wired for entry in decision.entries]
        repo.unread_history = commit_before(repo, unread, min(times)) if times else unread
