"""When each entry folder reached this line of history, and when one left it."""

from dataclasses import dataclass

from council.repo import memo
from council.repo.repository import Repository, decode, literal

_MEMO = "record-log"
_MARKER = "/meta.json"


@dataclass(frozen=True)
class RecordLog:
    arrivals: dict[str, str]  # folder to the commit that first brought it: its merge, if it had one
    deletions: dict[str, list[str]]  # commit to the folders it deleted, oldest commit first


def read_record_log(repo: Repository, tip: str | None, records: str) -> RecordLog:
    if not tip:
        return RecordLog({}, {})
    known = memo.recall(repo, _MEMO)
    since = known.get("tip") if known.get("records") == records and not repo.shallow else None
    if since == tip:
        return RecordLog(known["arrivals"], known["deletions"])
    steps = _steps(repo, tip, f"^{since}") if since else []
    if steps and steps[0][1:] == [since]:
        log = RecordLog(known["arrivals"], known["deletions"])
    else:
        log, steps = RecordLog({}, {}), _steps(repo, tip)
    # `git log` would compare the folder twice for each commit: to choose it, and to show it.
    options = ("--stdin", "-r", "-z", "--root", "--name-status", "--", literal(records))
    request = "".join(f"{' '.join(step)}\n" for step in steps).encode()
    listed = repo.run("diff-tree", *options, stdin=request, env={"GIT_FLUSH": "0"})
    fields, sha = iter(decode(listed).split("\0")), ""
    for field in fields:
        if len(field) > 1:
            sha = field
        elif field and (path := next(fields)).endswith(_MARKER):
            folder = path.removesuffix(_MARKER)
            if field == "A":
                log.arrivals.setdefault(folder, sha)
            elif field == "D":
                log.deletions.setdefault(sha, []).append(folder)
    if not repo.shallow:
        memo.remember(repo, _MEMO, {"tip": tip, "records": records, **vars(log)})
    return log


def _steps(repo: Repository, *span: str) -> list[list[str]]:
    """Each commit of the first-parent line with that parent, oldest first."""
    rows = repo.text("rev-list", "--reverse", "--first-parent", "--parents", *span, allow=(128,))
    return [row.split()[:2] for row in rows.splitlines()]
