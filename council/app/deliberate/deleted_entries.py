"""Keeps a deleted objection in force, so that deleting one lifts nothing.

An entry that the branch's history still holds is restored. One that was taken out of history
is only read from the reflog: its words may be why it was taken out. So no panel is shown its
blockers, and they hold the gate until a person restores it.
"""

from collections.abc import Sequence
from shlex import quote

from council.app.deliberate.gate import objections
from council.app.deliberate.plan import DecisionPlan
from council.app.deliberate.same_decision import of_another_branch
from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.model.entry import Entry
from council.model.events import Emit, Remark
from council.model.state import EntrySummary, replay
from council.repo.commit import commit_paths
from council.repo.files import inside, write_whole
from council.repo.gaps import skipping_unreadable_history
from council.repo.record_log import earlier_tips, entries_added
from council.repo.repository import to_os_path
from council.repo.subject import Subject
from council.store.entries import SUMMARY_FILES, parse_entry
from council.store.history import files_at, summaries_at


def restore_objections(workspace: Workspace, subject: Subject, commit: bool, emit: Emit) -> None:
    """Restores the entries that a branch has deleted, if one of them objected to the change."""
    deleted, commits = _deleted(workspace, subject, [])
    for lost in replay(deleted):
        objects = any(each.objects or each.kind in ("reject", "retire") for each in lost.entries)
        if not objects or of_another_branch(workspace, subject, lost):
            continue
        folders = [entry.path for entry in lost.entries]
        for folder in folders:
            _restore(workspace, commits[folder], folder)
        message = f"docs(council): restore {lost.id}"
        wanted = commit and workspace.settings.commit
        done = wanted and not commit_paths(workspace.repo, folders, message).advice
        state = "It is committed." if done else "It is not committed; commit it with the record."
        emit(
            Remark(f"Restored what was deleted of {lost.id}, which objects to the change. {state}")
        )


def erased_objections(plan: DecisionPlan, passed: Entry) -> list[str]:
    """What the decision's entries that were not restored say against a pass."""
    workspace, subject = plan.session.workspace, plan.session.evidence_request.subject
    if workspace.pinned or not (subject.branch and (decision := plan.decision)):
        return []
    deleted, commits = _deleted(workspace, subject, earlier_tips(workspace.repo, subject.branch))
    erased = [each for each in deleted if each.decision == decision.id]
    (whole,) = replay([*decision.entries, *erased])
    known_to = {each.id: whole.earlier_ids(each) for each in erased}
    entries, reasons = list(erased), []
    for entry in decision.entries:  # whatever an erased entry did not know of came after it
        parents = [*entry.parents, *(key for key in known_to if entry.id not in known_to[key])]
        entries.append(entry.model_copy(update={"parents": parents}))
    for each in erased:
        later = [x for x in (*plan.timeline, passed) if x.meta.id not in known_to[each.id]]
        sha = commits[each.path]
        if _has_unheard_blocker(workspace, sha, each.path, later):
            remedy = f"`git checkout {sha[:10]} -- {quote(each.path)}` lets a panel rule on it"
            reasons.append(f"a deleted verdict raised a blocker, and {remedy}")
    return objections(replay(entries)[0], plan.patch, plan.log.damage, passed.meta.id) + reasons


def _has_unheard_blocker(workspace: Workspace, sha: str, path: str, later: list[Entry]) -> bool:
    """Whether the entry at that commit holds a blocker that no later panel held or ruled on."""
    files = files_at(workspace.repo, sha, path)
    verdict = parse_entry(path, {x: files[x] for x in files if x in SUMMARY_FILES}).synthesis
    heard: set[str] = set()
    for later_verdict in filter(None, (entry.synthesis for entry in later if entry.meta.calls)):
        heard |= {x.title for x in later_verdict.findings if x.holds_gate}
        ruled = [x for x in later_verdict.earlier_findings if x.severity == "blocker"]
        heard |= {name for x in ruled for name in (x.title, x.id)}
    # The id of a finding that was new in that entry may have been given to another since.
    unheard = [x for x in verdict.findings if x.title not in heard] if verdict else []
    return any(x.holds_gate and not (x.earlier and x.id in heard) for x in unheard)


def _deleted(
    workspace: Workspace, subject: Subject, tips: Sequence[str]
) -> tuple[list[EntrySummary], dict[str, str]]:
    """The deleted entries behind HEAD and these tips, and the commit that added each folder.

    One that was only moved to another folder is left out.
    """
    repo, added = workspace.repo, {}
    if subject.base and subject.head:
        with skipping_unreadable_history(repo):
            bases = [subject.base, *subject.targets]
            added = entries_added(repo, [subject.head, *tips], bases, workspace.settings.records)
    lost: list[EntrySummary] = []
    for folder, sha in added.items():
        if not (repo.root / to_os_path(folder) / "meta.json").exists():
            summaries, _ = summaries_at(repo, sha, folder, workspace.screen.summaries)
            lost += [each for each in summaries if each.path == folder]
    decisions = read_log(workspace).decisions if lost else []
    known = {entry.id for decision in decisions for entry in decision.entries}
    return [each for each in lost if each.id not in known], added


def _restore(workspace: Workspace, commit: str, folder: str) -> None:
    for name, content in files_at(workspace.repo, commit, folder).items():
        file = inside(workspace.repo.root, to_os_path(f"{folder}/{name}"))
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, content)
