"""Commits records to the base branch, after a merge or a command."""

from council.app.log.read import read_log
from council.app.log.recording import commit_message
from council.app.log.rulings import rule
from council.app.pull_request.bundle import RecordBundle, add_page, load_bundle, write_artifact
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import Job
from council.app.pull_request.state import ReviewComment
from council.model.entry import Entry
from council.repo.detached import commit_files
from council.repo.remote import push_failure
from council.repo.repository import GitError

_TRIES = 3


def on_merge(job: Job, pull: PullRequest) -> None:
    """Commits the record whose hash is in the comment, as accepted by whoever merged."""
    result = job.result
    if job.options.record != "merge":
        return result.skip("the pull request is closed.")
    state = ReviewComment(job, pull).state
    if not (last := state.last):
        return result.skip("no panel has reviewed this pull request, so there is no record.")
    result.outputs |= {"verdict": last.verdict, "id": last.decision}
    clone = RunnerClone(job)
    tip = clone.remote.tip(pull.base_branch, refresh=True)
    author = pull.merged_by or job.actor or job.forge.account
    with clone.workspace(tip) as whole:
        workspace = whole.narrowed_to(state.folder)
        known = [each for each in read_log(workspace).decisions if each.id == last.decision]
        if any(entry.kind == "accept" for decision in known for entry in decision.entries):
            return result.skip("the record is on the base branch already.")
        record = load_bundle(job, clone.repo, pull.number, state, tip)
        if not record.files:
            result.warn("No record was committed: its artifact has expired or cannot be read.")
            return result.skip("the record is gone, and a merge never pays for a deliberation.")

        why = f"Merged in pull request {pull.number}."
        if (state.head, state.patch) != (pull.head, last.patch):
            why += f" The merged head, {pull.head[:10]}, is not the one that the panel last saw."
        workspace = workspace.trusting(record.entries)
        # Whoever merged has not looked at what tripped on the base meanwhile.
        accepted = rule(
            workspace, "accept", last.decision, why, commit=False, author=author, settle=False
        ).entry
        record = record.with_new_files(workspace)
        write_artifact(job, record, record.hashed_into(state, state.folder).artifact_name)
        add_page(job, workspace.trusting(record.entries), accepted, check_code=False)
    result.headline = f"Accepted by {author}."
    if job.secrets_withheld:
        remedy = job.remedies.no_push_from_fork
        result.warn(f"The record stays in the artifact: this run cannot push. {remedy}")
    else:
        result.summary = commit_to_base(job, clone, record, accepted, pull.base_branch)
    return None


def commit_to_base(
    job: Job, clone: RunnerClone, record: RecordBundle, entry: Entry, branch: str
) -> str:
    """Commits as far as the `record` option allows, and says in Markdown where the record went."""

    def describe(commit: str | None = None, side: str | None = None) -> str:
        return job.render("committed", entry=entry, branch=branch, commit=commit, side=side)

    if job.options.record == "artifact":
        return describe()
    repo, remote, result = clone.repo, clone.remote, job.result
    message, folder = commit_message(entry.meta.decision), entry.path.rpartition("/")[0]
    try:
        tip = remote.tip(branch, refresh=True)
        for _ in range(_TRIES):
            commit = commit_files(repo, tip, record.lacking_in(repo, tip, folder), message)
            if job.options.record != "merge":
                break
            try:
                remote.push(commit, branch)
                return describe(commit)
            except GitError as error:
                parent, tip = tip, remote.tip(branch, refresh=True)
                if tip == parent:  # not a race, so trying again cannot help
                    result.warn(f"{branch} refused the record. {push_failure(error)}")
                    break
        side = f"council/{entry.meta.id}"
        remote.push(commit, side)
        return describe(commit, side)
    except GitError as error:
        result.warn(f"The record was not committed. {push_failure(error)} {job.remedies.no_push}")
        return describe()
