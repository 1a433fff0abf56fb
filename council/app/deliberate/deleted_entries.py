"""Keeps a deleted objection in force, so that deleting one lifts nothing.

An entry that the branch's history still holds is restored. One that was taken out of history
is only read from the reflog: its words may be why it was taken out.
"""

from collections.abc import Sequence

from council.app.deliberate.same_decision import of_another_branch
from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.model.events import Emit, Remark
from council.model.state import Decision, EntrySummary, replay
from council.repo.commit import commit_paths
from council.repo.files import inside, write_whole
from council.repo.gaps import skipping_unreadable_history
from council.repo.record_log import earlier_tips, entries_added
from council.repo.repository import to_os_path
from council.repo.subject import Subject
from council.store.history import files_at, summaries_at


def restore_objections(workspace: Workspace, subject: Subject, commit: bool, emit: Emit) -> None:
    """Restores the entries that a branch has deleted, if one of them objected to the change."""
    if not (added := _deleted(workspace, subject, [])):
        return
    for lost in replay(_summaries(workspace, added)):
        objects = any(each.objects or each.kind in ("reject", "retire") for each in lost.entries)
        if not objects or of_another_branch(workspace, subject, lost):
            continue
        folders = [entry.path for entry in lost.entries]
        for folder in folders:
            _restore(workspace, added[folder], folder)
        message = f"docs(council): restore {lost.id}"
        wanted = commit and workspace.settings.commit
        done = wanted and not commit_paths(workspace.repo, folders, message).advice
        state = "It is committed." if done else "It is not committed; commit it with the record."
        emit(
            Remark(f"Restored what was deleted of {lost.id}, which objects to the change. {state}")
        )


def with_erased_entries(workspace: Workspace, subject: Subject, decision: Decision) -> Decision:
    """The decision with the entries that were reset away, followed by those written since."""
    if workspace.pinned or not subject.branch:
        return decision
    added = _deleted(workspace, subject, earlier_tips(workspace.repo, subject.branch))
    lost = _summaries(workspace, added) if added else []
    entries = [each for each in lost if each.decision == decision.id]
    (whole,) = replay([*decision.entries, *entries])
    known_to = {erased.id: whole.earlier_ids(erased) for erased in entries}
    for entry in decision.entries:
        parents = [*entry.parents, *(key for key in known_to if entry.id not in known_to[key])]
        entries.append(entry.model_copy(update={"parents": parents}))
    return replay(entries)[0]


def _deleted(workspace: Workspace, subject: Subject, tips: Sequence[str]) -> dict[str, str]:
    """The deleted entries behind HEAD and these tips, and the commits that added them."""
    repo, added = workspace.repo, {}
    if subject.base and subject.head:
        with skipping_unreadable_history(repo):
            bases = [subject.base, *subject.targets]
            added = entries_added(repo, [subject.head, *tips], bases, workspace.settings.records)
    return {
        folder: sha
        for folder, sha in added.items()
        if not (repo.root / to_os_path(folder) / "meta.json").exists()
    }


def _summaries(workspace: Workspace, added: dict[str, str]) -> list[EntrySummary]:
    """The deleted entries. One that was only moved to another folder is left out."""
    known = {entry.id for decision in read_log(workspace).decisions for entry in decision.entries}
    lost: list[EntrySummary] = []
    for folder, sha in added.items():
        summaries, _ = summaries_at(workspace.repo, sha, folder, workspace.screen.summaries)
        lost += [each for each in summaries if each.path == folder and each.id not in known]
    return lost


def _restore(workspace: Workspace, commit: str, folder: str) -> None:
    for name, content in files_at(workspace.repo, commit, folder).items():
        file = inside(workspace.repo.root, to_os_path(f"{folder}/{name}"))
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, content)
