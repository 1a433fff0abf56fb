"""Gets records onto a base branch: after a merge, or when a comment adds to a decision."""

from council.app.log.read import read_log
from council.app.log.recording import commit_message
from council.app.log.rulings import rule
from council.forges.github.checkout import RunnerClone, push_failure
from council.forges.github.job import Job
from council.forges.github.memory import ReviewComment
from council.forges.github.payloads import Pull
from council.forges.github.policy import lacks_secrets
from council.forges.github.record import (
    RecordBundle,
    add_page,
    artifact_name,
    recall,
    write_artifact,
    written,
)
from council.model.entry import Entry
from council.render.templates import render
from council.repo.repository import GitError

_TRIES = 3


def on_close(job: Job, pull: Pull) -> None:
    """Commits the record that the comment vouches for, accepted by whoever merged."""
    if not (pull.merged and job.event.action == "closed" and job.inputs.record == "merge"):
        return job.skip("the pull request is closed.")
    memory = ReviewComment(job, pull).open()
    if not (last := memory.last):
        return job.skip("no panel has reviewed this pull request, so there is no record.")
    job.result.outputs |= {"verdict": last.verdict, "id": last.decision}
    checkout = RunnerClone(job)
    checkout.deepen()
    tip = checkout.tip(pull.base.ref, refresh=True)
    with checkout.workspace(tip) as workspace:
        known = [each for each in read_log(workspace).decisions if each.id == last.decision]
    if any(entry.kind == "accept" for decision in known for entry in decision.entries):
        return job.skip("the record is on the base branch already.")
    record = recall(job, checkout.repo, memory, tip)
    if not record.files:
        job.warn("No record was committed: its artifact has expired or cannot be read.")
        return job.skip("the record is gone, and a merge never pays for a deliberation.")

    why = f"Merged in pull request {pull.number}."
    if (memory.head, memory.patch) != (pull.head.sha, last.patch):
        why += f" The merged head, {pull.head.sha[:10]}, is not the one that the panel last saw."
    merger = pull.merged_by or job.event.sender
    with checkout.workspace(checkout.commit(tip, record.files, "Record"), with_files=True) as work:
        author = merger.login if merger else job.inputs.comment_author
        # Whoever merged has not looked at what tripped on the base meanwhile.
        accepted = rule(
            work, "accept", last.decision, why, commit=False, author=author, settle=False
        ).entry
        record = written(work, record)
        write_artifact(
            job, record, artifact_name(record.remembered(memory, memory.folder)), accepted
        )
        add_page(job, work, last.decision)
    job.result.headline = f"Accepted by {author}."
    if lacks_secrets(job, pull):
        remedy = "To commit it, handle `closed` under `pull_request_target`."
        job.warn(f"The record stays in the artifact: this run cannot push. {remedy}")
    else:
        job.result.summary = land(job, checkout, record, accepted, pull.base.ref)
    return None


def land(job: Job, checkout: RunnerClone, record: RecordBundle, entry: Entry, branch: str) -> str:
    """Commits as far as the `record` input allows, and says in Markdown where the record went."""
    place = {"entry": entry, "branch": branch, "links": job.links, "commit": None, "side": None}
    if job.inputs.record == "artifact":
        return render("github/landed.md", **place)
    message, folder = commit_message(entry.meta.decision), entry.path.rpartition("/")[0]
    try:
        tip = checkout.tip(branch, refresh=True)
        for _ in range(_TRIES):
            commit = checkout.commit(tip, record.lacking_in(checkout.repo, tip, folder), message)
            if job.inputs.record == "merge" and _pushed(job, checkout, commit, branch, tip):
                return render("github/landed.md", **place | {"commit": commit})
            if tip == (tip := checkout.tip(branch)):  # not a race, so trying again cannot help
                break
        side = f"council/{entry.meta.id}"
        checkout.push(commit, side)
        return render("github/landed.md", **place | {"commit": commit, "side": side})
    except GitError as error:
        job.warn(f"The record was not committed. {push_failure(error)} It needs `contents: write`.")
        return render("github/landed.md", **place)


def _pushed(job: Job, checkout: RunnerClone, commit: str, branch: str, parent: str) -> bool:
    try:
        checkout.push(commit, branch)
    except GitError as error:
        if checkout.tip(branch, refresh=True) == parent:
            job.warn(f"{branch} refused the record. {push_failure(error)}")
        return False
    return True
