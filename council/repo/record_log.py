"""When each entry folder reached this line of history, and when one left it."""

from dataclasses import dataclass

from council.repo import memo
from council.repo.repository import Repository, literal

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
    if since and since != tip and not _on_first_parent_line(repo, since, tip):
        since = None
    log = RecordLog(known["arrivals"], known["deletions"]) if since else RecordLog({}, {})
    if since == tip:
        return log
    options = ("-z", "--reverse", "--first-parent", "-m", "--root", "--no-renames", "--name-status")
    span = (tip, *([f"^{since}"] if since else []), "--", literal(records))
    fields, sha = iter(repo.names("log", *options, "--format=%H", *span)), ""
    for field in map(str.strip, fields):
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


def _on_first_parent_line(repo: Repository, ancestor: str, tip: str) -> bool:
    rows = repo.text("rev-list", "--first-parent", "--parents", tip, f"^{ancestor}", allow=(128,))
    return bool(rows) and rows.splitlines()[-1].split()[1:2] == [ancestor]
