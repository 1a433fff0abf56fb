"""When each entry folder reached this line of history, and when one left it."""

from collections.abc import Sequence
from dataclasses import dataclass

from council.repo import memo
from council.repo.gaps import skipping_unreadable_history
from council.repo.repository import Repository, decode, literal

_MEMO = "record-log"
_MARKER = "/meta.json"


@dataclass(frozen=True)
class RecordLog:
    arrivals: dict[str, str]  # folder to the commit that first brought it: its merge, if it had one
    deletions: dict[str, list[str]]  # commit to the folders it deleted, oldest commit first


def read_record_log(repo: Repository, tip: str | None, records: str) -> RecordLog:
    """Finds the commits that added and deleted each entry.

    Where git cannot read the whole line, only what came after the last unreadable commit.
    """
    if not tip:
        return RecordLog({}, {})
    with skipping_unreadable_history(repo):
        return _read_whole(repo, tip, records)
    log = RecordLog({}, {})
    with skipping_unreadable_history(repo):
        newest_first = _steps(repo, tip, allow=(128,))
        _replay(log, _edits(repo, newest_first, records, allow=(128,))[::-1])
    return log


def _read_whole(repo: Repository, tip: str, records: str) -> RecordLog:
    known = memo.recall(repo, _MEMO)
    since = known.get("tip") if known.get("records") == records and not repo.shallow else None
    if since == tip:
        return RecordLog(known["arrivals"], known["deletions"])
    steps = _steps(repo, tip, f"^{since}", allow=(128,)) if since else []  # it may be pruned
    if steps and steps[-1][1:] == [since]:
        log = RecordLog(known["arrivals"], known["deletions"])
    else:
        log, steps = RecordLog({}, {}), _steps(repo, tip)
    _replay(log, _edits(repo, steps[::-1], records))
    if not repo.shallow:
        memo.remember(repo, _MEMO, {"tip": tip, "records": records, **vars(log)})
    return log


def _steps(repo: Repository, *span: str, allow: tuple[int, ...] = ()) -> list[list[str]]:
    """Each commit of the first-parent line with that parent, newest first."""
    rows = repo.text("rev-list", "--first-parent", "--parents", *span, allow=allow)
    return [row.split()[:2] for row in rows.splitlines()]


def _edits(
    repo: Repository, steps: list[list[str]], records: str, allow: tuple[int, ...] = ()
) -> list[tuple[str, str, str]]:
    """The commit, status and folder of each entry that the steps added or deleted."""
    # `git log` would compare the folder twice for each commit: to choose it, and to show it.
    options = ("--stdin", "-r", "-z", "--root", "--name-status", "--", literal(records))
    request = "".join(f"{' '.join(step)}\n" for step in steps).encode()
    listed = repo.run("diff-tree", *options, stdin=request, env={"GIT_FLUSH": "0"}, allow=allow)
    fields, sha, edits = iter(decode(listed).split("\0")), "", []
    for field in fields:
        if len(field) > 1:
            sha = field
        elif field and (path := next(fields, "")).endswith(_MARKER):
            edits.append((sha, field, path.removesuffix(_MARKER)))
    return edits


def _replay(log: RecordLog, oldest_first: list[tuple[str, str, str]]) -> None:
    for sha, status, folder in oldest_first:
        if status == "A":
            log.arrivals.setdefault(folder, sha)
        elif status == "D":
            log.deletions.setdefault(sha, []).append(folder)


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
