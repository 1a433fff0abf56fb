"""Which decisions' changes have reached the default branch."""

from collections.abc import Iterable

from council.app.workspace import Workspace
from council.model.state import Header
from council.repo import memo
from council.repo.objects import list_tree
from council.repo.repository import Repository, literal

_MEMO = "merged"


def merged_decisions(workspace: Workspace, headers: Iterable[Header]) -> set[str]:
    """A record travels with its change, so its presence there survives any kind of merge."""
    changes = [each for each in headers if each.kind == "decide" and each.ballot == "change"]
    if not changes:
        return set()
    repo, merged = workspace.repo, set()
    refs = [workspace.rules_from] if workspace.rules_from else [*workspace.default_branches]
    parents = {header.path.rpartition("/")[0] for header in changes}
    for ref in refs:
        present = _folders(repo, ref, parents)
        for header in changes:
            if header.path not in present or header.decision in merged:
                continue
            # One decided on the default branch itself lands by being committed, then pushed.
            own = header.anchor.branch
            pushed = ref != own or len(refs) == 1
            if own not in refs or (pushed and _committed(repo, ref, header)):
                merged.add(header.decision)
    return merged


def _folders(repo: Repository, ref: str, parents: set[str]) -> set[str]:
    """Entries that extend a decision are looked for only through their decision's folder."""
    tops = [each for each in parents if each.rpartition("/")[0] not in parents]
    return set(
        repo.names("ls-tree", "-z", "--name-only", ref, "--", *(f"{literal(t)}/" for t in tops))
    )


def _committed(repo: Repository, ref: str, header: Header) -> bool:
    """Whether edits that were uncommitted when reviewed have been committed since."""
    if not header.anchor.uncommitted:
        return True
    known = memo.recall(repo, _MEMO)
    tip = repo.resolve(ref)
    if known.get(header.id) not in (True, tip):
        files = header.anchor.files[:20]
        now = list_tree(repo, ref, *(literal(file.path) for file in files))
        moved = [f for f in files if (now[f.path].blob if f.path in now else None) != f.before]
        found = any(
            file.after is None
            or repo.text(
                "log",
                "-1",
                "--format=%H",
                f"--find-object={file.after}",
                ref,
                "--",
                literal(file.path),
                allow=(128,),
            )
            for file in moved
        )
        known[header.id] = found or tip
        memo.remember(repo, _MEMO, known)
    return known[header.id] is True
