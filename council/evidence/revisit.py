"""What a revisit shows the seats: the change as it was, and what has been done to it since."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from council.evidence.diff.items import describe, diff_item, numbered_without_data
from council.evidence.diff.views import readable
from council.model.evidence import Evidence, Omission
from council.model.text import count, estimate_tokens
from council.repo.diff import FileChange, Hunk, compare
from council.repo.objects import blob_reader
from council.repo.repository import Repository, literal
from council.source.kinds import READING_ORDER, reading_rank
from council.staleness.history_reader import DecisionHistory

_COMMITS_LISTED = 25
_MOST_FILES = 60
_OMISSIONS_LISTED = 20
_LINES_A_PIECE = 50
_SHORTEST_TELLING_LINE = 10
_TAG_TOKENS = 50


def commits_since(span: DecisionHistory, hidden: Callable[[str], bool]) -> list[Evidence]:
    """Lists the commits since a decision: reverts and fixes with their reasons, then the newest."""
    history = span.past.history
    commits = [each for each in span.since if not all(map(hidden, each.paths))]
    commits.sort(key=lambda each: (not each.is_revert, not each.is_fix))
    listed = commits[:_COMMITS_LISTED]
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
    paths = sorted(paths, key=reading_rank)
    compared, rest = paths[:_MOST_FILES], paths[_MOST_FILES:]
    changes = compare(repo, old, new, list(map(literal, compared))) if compared else []
    with blob_reader(repo) as read_blob:
        changes = [readable(change, read_blob) for change in changes]
    return changes + [
        FileChange(path, None, None, None, None, None, too_large=True) for path in rest
    ]


def diff_items_within(
    changes: list[FileChange],
    kind: str,
    label: str,
    hidden: Callable[[str], bool],
    tokens: int,
    decided: Sequence[FileChange] = (),
) -> tuple[list[Evidence], list[Omission]]:
    """As much of the diff as fits in `tokens`: source first, above all where it meets `decided`."""
    private = {x.path for x in changes if any(map(hidden, filter(None, [x.path, x.old_path])))}
    omitted = [
        Omission(what=x, reason="kept from the seats", unread="diff") for x in sorted(private)
    ]
    visible = sorted(
        (x for x in changes if x.path not in private), key=lambda x: reading_rank(x.path)
    )
    pieces = {change.path: _pieces(change) for change in visible}
    kept = _fitting([each for each in visible if not each.too_large], pieces, decided, tokens)
    items = []
    for change in visible:
        shown = [x for at, x in enumerate(pieces[change.path]) if at in kept.get(change.path, ())]
        cut = len(shown) < len(pieces[change.path])
        if cut or change.too_large:
            reason = "cut to fit" if shown else "left out to fit"
            omitted.append(Omission(what=f"{change.path}, {label}", reason=reason, unread="diff"))
        if shown:
            item = diff_item(replace(change, hunks=[hunk for hunk in shown if hunk.lines]))
            title = f"{label}: {change.path} ({describe(change)})"
            text = item.text + "\n[cut by council to fit: more of this file changed]" * cut
            before = None if change.submodule else change.before
            named = {"kind": kind, "title": title, "why": label, "before": before}
            items.append(item.model_copy(update={**named, "text": text, "cut": cut}))
    if len(omitted) > _OMISSIONS_LISTED:
        what = f"{count(len(omitted) - _OMISSIONS_LISTED, 'more file')}, {label}"
        omitted[_OMISSIONS_LISTED:] = [Omission(what=what, reason="not shown", unread="diff")]
    return items, omitted


def _pieces(change: FileChange) -> list[Hunk]:
    """A file's hunks, the long ones split. A change with no lines has one empty piece."""
    pieces = [
        replace(hunk, new_start=place, lines=hunk.lines[at : at + _LINES_A_PIECE])
        for hunk in change.hunks
        for at, (place, _) in enumerate(hunk.placed)
        if at % _LINES_A_PIECE == 0
    ]
    return pieces or [Hunk(0, 0, "")]


def _fitting(
    changes: list[FileChange],
    pieces: Mapping[str, list[Hunk]],
    decided: Sequence[FileChange],
    tokens: int,
) -> dict[str, set[int]]:
    """Which pieces of each file fit. Once source is left out, no test or document gets in."""
    written = {(each.path, x.text.strip()) for each in decided for x in each.changed("+")}
    written = {(path, text) for path, text in written if len(text) >= _SHORTEST_TELLING_LINE}
    ordered = []
    for change in changes:
        was, own = change.old_path or change.path, pieces[change.path]
        for at, piece in enumerate(own):
            elsewhere = not any((was, line.text.strip()) in written for line in piece.lines)
            # A file's tenth piece waits for the first of each other file.
            ordered.append((reading_rank(change.path), elsewhere, at, change.path, piece))
    kept: dict[str, set[int]] = {}
    last_rank = len(READING_ORDER)
    for rank, _, at, path, piece in sorted(ordered, key=lambda each: each[:4]):
        size = estimate_tokens(numbered_without_data(piece.lines))
        size += 0 if path in kept else _TAG_TOKENS
        if size > tokens:
            last_rank = min(last_rank, rank)
        elif rank <= last_rank:
            kept.setdefault(path, set()).add(at)
            tokens -= size
    return kept
