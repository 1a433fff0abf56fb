"""Puts back the objections that a branch has deleted, so that deleting one lifts nothing."""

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
from council.store.history import files_at, headers_at


def restore_objections(workspace: Workspace, subject: Subject, commit: bool, emit: Emit) -> None:
    """Restores a decision's deleted entries, if one of them objected to the change."""
    added: dict[str, str] = {}
    with skipping_unreadable_history(workspace.repo):
        tips = earlier_tips(workspace.repo, subject.branch) if subject.branch else []
        added = _deleted(workspace, subject, tips)
    if not added:
        return
    present = {decision.id: decision for decision in read_log(workspace).decisions}
    in_history = _deleted(workspace, subject, [])
    for lost in _summaries(workspace, added, present):
        # A record that was reset away whole is no longer part of the branch.
        belongs = lost.id in present or any(each.path in in_history for each in lost.entries)
        objects = any(each.objects or each.kind in ("reject", "retire") for each in lost.entries)
        if belongs and objects and not of_another_branch(workspace, subject, lost):
            folders = [entry.path for entry in lost.entries]
            for folder in folders:
                _restore(workspace, added[folder], folder)
            emit(Remark(f"Restored what was deleted of {lost.id}, as it objects to the change."))
            if commit and workspace.settings.commit:
                commit_paths(workspace.repo, folders, f"docs(council): restore {lost.id}")


def _deleted(workspace: Workspace, subject: Subject, tips: Sequence[str]) -> dict[str, str]:
    """The deleted entries behind HEAD and these tips, and the commits that added them."""
    if not (subject.base and subject.head):
        return {}
    repo, bases = workspace.repo, [subject.base, *subject.targets]
    added = entries_added(repo, [subject.head, *tips], bases, workspace.settings.records)
    return {
        folder: sha
        for folder, sha in added.items()
        if not (repo.root / to_os_path(folder) / "meta.json").exists()
    }


def _summaries(
    workspace: Workspace, added: dict[str, str], present: dict[str, Decision]
) -> list[Decision]:
    """The deleted entries, by decision. One that was only moved to another folder is left out."""
    known = {entry.id for decision in present.values() for entry in decision.entries}
    lost: list[EntrySummary] = []
    for folder, sha in added.items():
        headers, _ = headers_at(workspace.repo, sha, folder, workspace.screen.headers)
        lost += [each for each in headers if each.path == folder and each.id not in known]
    return replay(lost)


def _restore(workspace: Workspace, commit: str, folder: str) -> None:
    for name, content in files_at(workspace.repo, commit, folder).items():
        file = inside(workspace.repo.root, to_os_path(f"{folder}/{name}"))
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, content)
