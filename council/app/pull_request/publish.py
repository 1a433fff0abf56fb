"""Publishes a review: in the job's result, the one comment, the diff and the branch."""

import asyncio
from collections.abc import Sequence

from council.app.deliberate.verdicts import vanished
from council.app.log.recording import Recorded, commit_message
from council.app.pull_request.bundle import RecordBundle, add_page, committed_files, write_artifact
from council.app.pull_request.forge import Refused
from council.app.pull_request.job import Job, JobResult
from council.app.pull_request.review import PullRequestReview
from council.app.pull_request.state import CommentState, VerdictSummary
from council.model.comparison import FindingChange, compare_findings, same_problem
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.model.evidence import Fact
from council.repo.detached import commit_files, made_by_council
from council.repo.diff import lines_in_hosted_diff
from council.repo.remote import push_failure
from council.repo.repository import GitError
from council.repo.source_tree import SourceTree

_FOOTER = "\n\n<sub>"
_MOST_INLINED = 10  # for one push
_MOST_REMEMBERED = 200
_RECORD_LOST = (
    "The record of this verdict is gone: its artifact has expired or cannot be read. "
    "The next change to the patch{or_command} makes a new one."
)


def deliberation(review: PullRequestReview, fresh: bool = False) -> VerdictSummary:
    """Asks the panel if need be, and publishes the verdict that then holds."""
    answer, facts = asyncio.run(review.ask_panel(fresh))
    entry = review.last_entry
    if isinstance(answer, Recorded):
        return verdict(review, answer.entry, review.checked.facts if answer.reused else None)
    if entry and _decisions(facts) != _decisions(entry.meta.facts):
        return verdict(review, entry, review.checked.facts)  # the base gained or lost a decision
    return repeat(review, answer)


def verdict(
    review: PullRequestReview, entry: Entry, facts: Sequence[Fact] | None = None
) -> VerdictSummary:
    """Publishes an entry's verdict. `facts` replace those that were recorded with it."""
    before, last = review.state.last, VerdictSummary.of(entry)
    record = review.record.with_new_files(review.workspace, unfinished=not last.complete)
    folder = next((e.path for e in record.entries if e.meta.id == last.decision), "")
    facts_at = entry.meta.anchor.head if facts is None else review.subject.head
    facts = entry.meta.facts if facts is None else facts
    shown = {"entry": entry, "facts": facts, "facts_at": facts_at}
    text = _render(review, "verdict", last=before, changes=_finding_changes(review, entry), **shown)
    state = record.hashed_into(review.state, folder)
    state = state.model_copy(update={"last": last, "shown": True})
    _report(review, entry, facts, record, state)
    conclude(review.job.result, last)
    _write(review, state, text, record, entry)
    return last


def repeat(review: PullRequestReview, last: VerdictSummary) -> VerdictSummary:
    """Publishes the comment's text again. Its links still lead to the reviewed commit."""
    result, state = review.job.result, review.state
    result.summary = text = review.comment.text.rpartition(_FOOTER)[0] or review.comment.text
    result.findings = last.findings  # only outlines, but they outlive the record
    if entry := review.last_entry:
        _report(review, entry, entry.meta.facts, review.record, state)
    elif state.record:
        or_command = ", or `/council decide`," if review.job.forge.takes_commands else ""
        result.warn(_RECORD_LOST.format(or_command=or_command))
    conclude(result, last)
    result.headline += " The patch is unchanged, so no model was called."
    _write(review, state, text, review.record)
    return last


def failure(review: PullRequestReview, error: CouncilError) -> None:
    """Fails the job and says so in the comment, lest an old approval seem to still hold."""
    review.job.result.fail(str(error), error.exit_code)
    no_verdict(review, review.workspace.redact(str(error)), failed=True)


def no_verdict(review: PullRequestReview, reason: str, failed: bool = False) -> None:
    """Publishes what history says about the change, and why there is no verdict."""
    result, checked, head = review.job.result, review.checked, review.subject.head
    text = _render(review, "check", checked=checked, reason=reason, failed=failed, head=head)
    state = review.state.model_copy(update={"shown": False})
    if failed:
        record = review.record.with_new_files(review.workspace, unfinished=True)
        if record.replies:
            state = record.hashed_into(state, state.folder)
            write_artifact(review.job, record, state.artifact_name)
    result.headline = "No verdict." if failed else f"No panel sat. {reason}"
    result.outputs["verdict"] = "none"
    result.facts = checked.facts
    _write(review, state, text, RecordBundle())


def conclude(result: JobResult, last: VerdictSummary) -> None:
    result.outputs |= {"verdict": last.verdict, "id": last.decision}
    result.headline = result.headline or f"Verdict: {last.verdict}."


def _decisions(facts: Sequence[Fact]) -> set[tuple[str, str]]:
    return {(fact.kind, fact.decision) for fact in facts if fact.decision}


def _finding_changes(review: PullRequestReview, entry: Entry) -> list[FindingChange] | None:
    """Compares an entry with the verdict in the comment. None if they cannot be compared."""
    repo, last, tree = review.workspace.repo, review.state.last, entry.meta.anchor.tree
    if not last or last.entry == entry.meta.id or not (tree and repo.resolve(tree, "tree")):
        return None
    gone = vanished(SourceTree(repo, tree, review.workspace.settings.records), last.findings)
    return compare_findings(last.findings, entry.verdict, gone)


def _render(review: PullRequestReview, template: str, **context: object) -> str:
    """Renders the summary, which then stands even if a later step fails."""
    review.job.result.summary = review.job.render(template, workspace=review.workspace, **context)
    return review.job.result.summary


def _report(
    review: PullRequestReview,
    entry: Entry,
    facts: Sequence[Fact],
    record: RecordBundle,
    state: CommentState,
) -> None:
    """Gives the job's result the findings and facts, and an artifact with the record."""
    review.job.result.findings = [each for each in entry.verdict.findings if each.stands]
    review.job.result.facts = list(facts)
    write_artifact(review.job, record, state.artifact_name)
    if record.files:
        add_page(review.job, review.workspace.trusting(record.entries), entry)


def _write(
    review: PullRequestReview,
    state: CommentState,
    text: str,
    record: RecordBundle,
    entry: Entry | None = None,
) -> None:
    """Writes the summary and the comment. An `entry`'s findings may also go on their lines."""
    job, result, comment = review.job, review.job.result, review.comment
    head, last = review.pull.head, state.last
    patch = last.patch if last and review.is_on_patch(last) else review.patch.fingerprint
    state = state.model_copy(update={"head": head, "patch": patch})
    in_head = record.files and committed_files(review.workspace.repo, head, state.folder)
    intact = in_head and record.files.items() <= in_head.items()
    result.summary = _with_footer(text, job, state, head if intact else None)
    if not comment.writable:
        return
    try:
        if comment.overtaken():
            result.warn("A newer commit has been reviewed meanwhile, so its comment stays.")
            return
        if entry and job.options.inline:
            state = state.model_copy(update={"inlined": _post_inline(review, entry)})
        comment.write(state, result.summary)
        # Only now, so that the run which this push starts finds the verdict in the comment.
        if job.options.record == "branch" and (pushed := _commit_to_branch(review, record, state)):
            result.summary = _with_footer(text, job, state, pushed)
            comment.write(state, result.summary)
    except Refused as error:
        if not (error.status == 403 and job.secrets_withheld):  # that is to be expected
            result.warn(f"The comment was not written. {error}")


def _with_footer(text: str, job: Job, state: CommentState, commit: str | None) -> str:
    """Adds a footer, which a later run can replace. `commit` is one that holds the record."""
    footer = job.render("footer", now=state, commit=commit, artifact="path" in job.result.outputs)
    return f"{text}{_FOOTER}{footer}</sub>"


def _post_inline(review: PullRequestReview, entry: Entry) -> list[str]:
    """Posts each serious, verified finding once. Returns the fingerprints of all posted."""
    job, state = review.job, review.state
    before = state.last.findings if state.last else []
    posted = [each for each in before if each.fingerprint in state.inlined]
    inlined, new = list(state.inlined), []
    for each in entry.verdict.findings:
        if each.fingerprint in inlined or any(same_problem(each, other) for other in posted):
            inlined.append(each.fingerprint)  # it may have been reworded since
        elif each.serious and each.status in ("confirmed", "raised") and each.citation.verified:
            new.append(each)
    # One line outside the diff would make the forge refuse them all. The diff is made in the base
    # branch's work tree, whose attributes are trusted.
    lines = lines_in_hosted_diff(review.workspace.repo, entry.meta.anchor) if new else {}
    cited = ((x, lines.get((x.citation.path, x.citation.side, x.citation.line))) for x in new)
    if placed := [(each, line) for each, line in cited if line][:_MOST_INLINED]:
        texts = [(line, job.render("inline", finding=each)) for each, line in placed]
        consequence = "The inline comments were not posted; the main comment has them all."
        with job.result.attempt(consequence):
            job.forge.add_line_comments(review.pull.number, entry.meta.anchor, texts)
            inlined += [each.fingerprint for each, _ in placed]
    return list(dict.fromkeys(inlined))[-_MOST_REMEMBERED:]


def _commit_to_branch(
    review: PullRequestReview, record: RecordBundle, state: CommentState
) -> str | None:
    """Adds the record to the pull request's branch. Returns the commit, if one was pushed."""
    job, pull, repo, remote = review.job, review.pull, review.clone.repo, review.clone.remote
    started_by_council = not review.requested_by and made_by_council(repo, pull.head)
    if started_by_council or not (state.decision and record.files):
        return None
    if not (files := record.lacking_in(repo, pull.head, state.folder)):
        return None
    if pull.from_fork:
        job.result.warn("The record stays in the artifact: the branch belongs to a fork.")
        return None
    commit = commit_files(repo, pull.head, files, commit_message(state.decision))
    try:
        # Pushing to a branch that was deleted or rewound meanwhile would bring it back.
        if remote.tip(pull.head_branch, refresh=True) == pull.head:
            remote.push(commit, pull.head_branch)
            return commit
        cause = "The record was not committed: the branch has moved. Its next run will."
    except GitError as error:
        cause = f"The record was not committed. {push_failure(error)} {job.remedies.no_push}"
    job.result.warn(cause)
    return None
