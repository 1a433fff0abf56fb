"""The diff as evidence: one item a file, with line numbers a seat can cite."""

from collections import Counter
from typing import Literal

from council.model.evidence import GAP, Evidence, Line, numbered
from council.model.text import count
from council.repo.diff import FileChange, Hunk, PlacedLine
from council.source.embedded import without_embedded_data
from council.source.syntax import SourceFile

Breadth = Literal["tight", "plain", "wide"]
"""Two lines around each edit; five; or all of a short function. Each names the function."""

_LINK = "120000"
_TIGHT_CONTEXT = 2
_MOST_ADDED = 30  # lines on either side of a hunk, to complete a function
_HUNKS_WITH_FUNCTIONS = 60
_ITEMS_OF_A_LINE = 20


def diff_item(
    change: FileChange,
    new_text: str = "",
    breadth: Breadth = "plain",
    parsed: SourceFile | None = None,
) -> Evidence:
    """A file's diff, not yet redacted. Given its `new_text`, each hunk names its function.

    Without the `parsed` new file, that is the line which git guesses to be the function's first.
    """
    rows = new_text.split("\n") if new_text else []
    starts = [*(hunk.new_start for hunk in change.hunks), len(rows)]
    blocks: list[list[Line]] = []
    unshown = 1  # the line of the new file that follows what is shown so far
    for index, hunk in enumerate(change.hunks):
        own = _trimmed(hunk) if breadth == "tight" else hunk.placed
        if rows and own and index < _HUNKS_WITH_FUNCTIONS:
            free = range(unshown, starts[index + 1])
            above, below = (
                [(n, Line(n, "|", rows[n - 1])) for n in numbers if n in free]
                for numbers in _function_lines(own, hunk, rows, parsed, breadth == "wide")
            )
            own = [*above, *own, *below]
        for place, line in own:
            if not blocks or place != unshown:
                blocks.append([])
            blocks[-1].append(line)
            unshown = place + (line.mark != "-")
    text = f"\n{GAP}\n".join(map(numbered_without_data, blocks)).replace(" \ufeff", " ", 2)
    return _item(change, describe(change), text or describe(change))


def numbered_without_data(lines: list[Line]) -> str:
    return numbered(Line(x.number, x.mark, without_embedded_data(x.text)) for x in lines)


def one_line_items(summarised: list[tuple[FileChange, str]]) -> list[Evidence]:
    """Describes files in a line each. Many share one item, where generated ones are counted."""
    described = [(x, why, ", ".join(filter(None, [why, describe(x)]))) for x, why in summarised]
    if len(described) <= _ITEMS_OF_A_LINE:
        return [_item(change, words, words) for change, _, words in described]
    groups = Counter((top_folder(change.path), why) for change, why, _ in described if why)
    many = {group: size for group, size in groups.items() if size > _ITEMS_OF_A_LINE}
    rows = [f"{place}: {count(size, 'file')}, {why}" for (place, why), size in many.items()]
    rows += [
        f"{x.path}: {words}" for x, why, words in described if (top_folder(x.path), why) not in many
    ]
    title = f"{count(len(described), 'changed file')} described in a line"
    return [Evidence(kind="diff", title=title, why="part of the change", text="\n".join(rows))]


def top_folder(path: str) -> str:
    return f"{path.partition('/')[0]}/" if "/" in path else "./"


def describe(change: FileChange) -> str:
    if change.submodule:
        before, after = ((blob or "none")[:10] for blob in (change.before, change.after))
        return f"submodule, from {before} to {after}"
    modes = (change.old_mode, change.new_mode)
    added, removed = change.changed("+"), change.changed("-")
    own_lines = bool(change.hunks) and not change.view
    traits = {
        "new file": change.before is None,
        "deleted": change.after is None,
        f"renamed from {change.old_path}": change.old_path is not None,
        "symbolic link": change.new_mode == _LINK,
        f"mode {change.old_mode} to {change.new_mode}": all(modes) and modes[0] != modes[1],
        f"{change.size:,} bytes": change.too_large,
        "binary": change.binary and not change.too_large,
        change.view: bool(change.view),
        f"+{len(added)} -{len(removed)}": own_lines,
        "only the ends of lines differ": own_lines and all(map(_same_but_for_ends, change.hunks)),
    }
    return ", ".join(trait for trait, applies in traits.items() if applies)


def _same_but_for_ends(hunk: Hunk) -> bool:
    old, new = ([x.text.rstrip() for x in hunk.lines if x.mark != other] for other in "+-")
    return old == new


def _item(change: FileChange, description: str, text: str) -> Evidence:
    return Evidence(
        kind="diff",
        title=f"{change.path} ({description})",
        why="part of the change",
        path=change.path,
        blob=None if change.submodule else change.after,
        text=text,
    )


def _trimmed(hunk: Hunk) -> list[PlacedLine]:
    edits = (index for index, line in enumerate(hunk.lines) if line.mark != "|")
    near = {i + step for i in edits for step in range(-_TIGHT_CONTEXT, _TIGHT_CONTEXT + 1)}
    return [each for index, each in enumerate(hunk.placed) if index in near]


def _function_lines(
    shown: list[PlacedLine], hunk: Hunk, rows: list[str], parsed: SourceFile | None, whole: bool
) -> tuple[range, range]:
    """The lines of the enclosing function to add above what is shown of a hunk, and below it."""
    above = below = range(0)
    if parsed is None:
        return _heading_line(hunk, rows), below
    top, (last, line) = shown[0][0], shown[-1]
    bottom = last + (line.mark != "-")
    edited = [place for place, each in shown if each.mark != "|"] or [bottom]
    if function := parsed.enclosing(edited[0]):
        above = range(function.first, top)
        if not whole or len(above) > _MOST_ADDED:
            above = range(function.line, min(function.line + 1, top))
    if whole and (end := parsed.enclosing(edited[-1])) and end.last - bottom < _MOST_ADDED:
        below = range(bottom, end.last + 1)
    return above, below


def _heading_line(hunk: Hunk, rows: list[str]) -> range:
    """Finds the line that git quotes at the top of a hunk."""
    numbers = range(min(hunk.new_start - 1, len(rows)), 0, -1) if hunk.heading else ()
    found = next((n for n in numbers if rows[n - 1].startswith(hunk.heading)), None)
    return range(found, found + 1) if found else range(0)
