"""What a revisit shows the seats: the change as it was, and what has been done to it since."""

from collections.abc import Callable, Sequence

from council.evidence.diff.items import diff_item
from council.evidence.diff.views import readable
from council.model.evidence import Evidence, Omission
from council.model.text import count, estimate_tokens
from council.repo.diff import FileChange, compare
from council.repo.objects import blob_reader
from council.repo.repository import Repository, literal
from council.staleness.history_reader import DecisionHistory

_COMMITS_LISTED = 25
_MOST_FILES = 60
_OMISSIONS_LISTED = 20


def commits_since(span: DecisionHistory, hidden: Callable[[str], bool]) -> list[Evidence]:
    """Lists the commits since a decision: reverts and fixes with their reasons, then the newest."""
    history = span.past.history
    commits = [each for each in span.since if not all(map(hidden, each.paths))]
    listed = sorted(commits, key=lambda each: (not each.is_revert, not each.is_fix))[
        :_COMMITS_LISTED
    ]
    rows = [
        f"{each.date} {each.sha[:10]} {each.subject}"
        + (f"\n    {history.body(each)}" if each.is_revert or each.is_fix else "")
        for each in sorted(listed)
    ]
    if len(commits) > len(listed):
        rows.append(f"[and {len(commits) - len(listed)} more, not shown]")
    if not history.complete:
        rows.append("[This clone lacks part of its history, so other commits are unknown.]")
    title = f"{count(len(commits), 'commit')} to this code since the decision"
    text = "\n".join([f"{title}.", *rows])
    return [Evidence(kind="since", title=title, why="what happened since", text=text)]


def diff_between(
    repo: Repository, old: str | None, new: str, paths: Sequence[str]
) -> list[FileChange]:
    """A change for each path. Those past the limit have no lines, and are marked too large."""
    compared, rest = paths[:_MOST_FILES], paths[_MOST_FILES:]
    changes = compare(repo, old, new, list(map(literal, compared))) if compared else []
    with blob_reader(repo) as read_blob:
        changes = [readable(change, read_blob) for change in changes]
    return changes + [
        FileChange(path, None, None, None, None, None, too_large=True) for path in rest
    ]


def diff_exhibits(
    changes: list[FileChange], kind: str, label: str, hidden: Callable[[str], bool], tokens: int
) -> tuple[list[Evidence], list[Omission]]:
    """The smaller files' diffs, as many as fit in `tokens`."""
    items, omitted = [], []
    for change, item in sorted(
        ((each, diff_item(each)) for each in changes), key=lambda pair: len(pair[1].text)
    ):
        if any(map(hidden, filter(None, [change.path, change.old_path]))):
            omitted.append(Omission(what=change.path, reason="kept from the seats", unread="diff"))
        elif change.too_large or (tokens := tokens - estimate_tokens(item.text)) < 0:
            omitted.append(
                Omission(what=f"{change.path}, {label}", reason="left out to fit", unread="diff")
            )
        else:
            items.append(
                item.model_copy(
                    update={"kind": kind, "title": f"{label}: {item.title}", "why": label}
                )
            )
    if len(omitted) > _OMISSIONS_LISTED:
        what = f"{count(len(omitted) - _OMISSIONS_LISTED, 'more file')}, {label}"
        omitted[_OMISSIONS_LISTED:] = [Omission(what=what, reason="not shown", unread="diff")]
    return items, omitted
