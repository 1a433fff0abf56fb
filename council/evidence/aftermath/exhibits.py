"""What a revisit shows the seats: the change as it was, and what has been done to it since."""

from collections.abc import Callable, Sequence

from council.evidence.aftermath.past import Span
from council.evidence.collectors.changes import diff_item
from council.model.evidence import Evidence, Omission
from council.model.text import count, estimate_tokens
from council.repo.diff import FileChange, parse_changes
from council.repo.repository import Repository, decode, literal

_COMMITS_LISTED = 25
_MOST_FILES = 60
_MOST_BYTES = 4_000_000


def commits_since(span: Span, hidden: Callable[[str], bool]) -> list[Evidence]:
    """Reverts and fixes first, with their reasons; then the newest of the rest."""
    history = span.past.history
    commits = [each for each in span.since if not all(map(hidden, each.paths))]
    telling = sorted(commits, key=lambda each: (not each.is_revert, not each.is_fix))[
        :_COMMITS_LISTED
    ]
    rows = [
        f"{each.date} {each.sha[:10]} {each.subject}"
        + (f"\n    {history.body(each)}" if each.is_revert or each.is_fix else "")
        for each in sorted(telling)
    ]
    if len(commits) > len(telling):
        rows.append(f"[and {len(commits) - len(telling)} more, not shown]")
    if not history.complete:
        rows.append("[This clone lacks part of its history, so other commits are unknown.]")
    title = f"{count(len(commits), 'commit')} to this code since the decision"
    text = "\n".join([f"{title}.", *rows])
    return [Evidence(kind="since", title=title, why="what happened since", text=text)]


def diff_between(
    repo: Repository, old: str | None, new: str, paths: Sequence[str]
) -> list[FileChange]:
    if not paths:
        return []
    options = ("-r", "-z", "-M", "--raw", "-p", "--histogram", "--no-ext-diff", "--no-textconv")
    limited = (old or repo.empty_tree, new, "--", *map(literal, paths[:_MOST_FILES]))
    with repo.stream("diff-tree", *options, *limited) as output:
        return parse_changes(decode(output.read(_MOST_BYTES)))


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
        elif (tokens := tokens - estimate_tokens(item.text)) < 0:
            omitted.append(
                Omission(what=f"{change.path}, {label}", reason="left out to fit", unread="diff")
            )
        else:
            items.append(
                item.model_copy(
                    update={"kind": kind, "title": f"{label}: {item.title}", "why": label}
                )
            )
    return items, omitted
