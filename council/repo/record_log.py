"""When each entry folder reached this line of history, and when one left it."""

from collections.abc import Sequence
from dataclasses import dataclass

from council.repo import memo
from council.repo.gaps import skipping_unreadable_history
from council.repo.repository import Repository, decode, literal

_MEMO = "record-edits"
_MARKER = "/meta.json"
_Edit = Sequence[str]  # a commit, git's letter for what it did, and an entry's folder


@dataclass(frozen=True)
class RecordLog:
    arrivals: dict[str, str]  # folder to the commit that first brought it: its merge, if it had one
    deletions: dict[str, list[str]]  # commit to the folders it deleted, oldest commit first


def read_record_log(repo: Repository, tip: str | None, records: str) -> RecordLog:
    """Finds the commits that added and deleted each entry.

    Where git cannot read the whole line, only what came after the last unreadable commit.
    """
    if tip:
        with skipping_unreadable_history(repo):
            return _replay(_all_edits(repo, tip, records))
        with skipping_unreadable_history(repo):
            newest_first = _steps(repo, tip, allow=(128,))
            return _replay(_edits(repo, newest_first, records, allow=(128,))[::-1])
    return _replay([])


def _all_edits(repo: Repository, tip: str, records: str) -> list[_Edit]:
    """Reads only the commits that the line read last time does not share with this one."""
    known = memo.recall(repo, _MEMO)
    last = known.get("tip") if known.get("records") == records and not repo.shallow else None
    edits: list[_Edit] = known.get("edits", [])
    if last == tip:
        return edits
    # The last tip may have been pruned.
    new = _steps(repo, tip, f"^{last}", allow=(128,)) if last else []
    fork = new[-1][1:] if new else [tip]
    dropped = _steps(repo, last, f"^{fork[0]}", allow=(128,)) if last and fork else []
    if fork and fork == (dropped[-1][1:] if dropped else [last]):
        gone = {step[0] for step in dropped}
        edits = [each for each in edits if each[0] not in gone]
    else:
        edits, new = [], _steps(repo, tip)
    edits += _edits(repo, new[::-1], records) if new else []
    if new and not repo.shallow:
        memo.remember(repo, _MEMO, {"tip": tip, "records": records, "edits": edits})
    return edits


def _steps(repo: Repository, *span: str, allow: tuple[int, ...] = ()) -> list[list[str]]:
    """Each commit of the first-parent line with that parent, newest first."""
    rows = repo.text("rev-list", "--first-parent", "--parents", *span, allow=allow)
    return [row.split()[:2] for row in rows.splitlines()]


def _edits(
    repo: Repository, steps: list[list[str]], records: str, allow: tuple[int, ...] = ()
) -> list[_Edit]:
    """Lists what the steps did to entries."""
    # `git log` would compare the folder twice for each commit: to choose it, and to show it.
    options = ("--stdin", "-r", "-z", "--root", "--name-status", "--", literal(records))
    request = "".join(f"{' '.join(step)}\n" for step in steps).encode()
    listed = repo.run("diff-tree", *options, stdin=request, env={"GIT_FLUSH": "0"}, allow=allow)
    fields, sha = iter(decode(listed).split("\0")), ""
    edits: list[_Edit] = []
    for field in fields:
        if len(field) > 1:
            sha = field
        elif field and (path := next(fields, "")).endswith(_MARKER):
            edits.append((sha, field, path.removesuffix(_MARKER)))
    return edits


def _replay(oldest_first: list[_Edit]) -> RecordLog:
    log = RecordLog({}, {})
    for sha, status, folder in oldest_first:
        if status == "A":
            log.arrivals.setdefault(folder, sha)
        elif status == "D":
            log.deletions.setdefault(sha, []).append(folder)
    return log


def entries_added(
    repo: Repository, tips: Sequence[str], bases: Sequence[str], records: str
) -> dict[str, str]:
    """Each entry folder added between the bases and the tips, with the commit that added it."""
    span = "\n".join([*tips, *(f"^{base}" for base in bases)]).encode()
    rows = decode(repo.run("rev-list", "--no-merges", "--parents", "--stdin", stdin=span))
    steps = [row.split() for row in rows.splitlines()]
    return {folder: sha for sha, status, folder in _edits(repo, steps, records) if status == "A"}


def earlier_tips(repo: Repository, branch: str) -> list[str]:
    """Every commit that the branch has pointed to in this clone."""
    return repo.text(
        "rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--", allow=(128,)
    ).split()
