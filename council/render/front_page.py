"""Brings a decision's top README up to date with its later entries.

Only whole lines are added, and only a line that council wrote is ever taken out, so a person's
edits stay. Git's `union` driver can then merge any two versions. It repeats the lines between two
changes that are less than four lines apart, which is why the fixed text has five.
"""

import re
from collections.abc import Sequence
from posixpath import relpath
from urllib.parse import quote

from council.model.entry import Entry
from council.render.templates import render

_FIRST = "#as-first-recorded"
_FOLD_START, _FOLD_END = "**Verdict: ", "<sub>Recorded by council"


def updated_readme(readme: str, entries: Sequence[Entry]) -> str:
    """Opens the README with the current verdict and a line for each entry, given in order."""
    first, newline = entries[0], "\r\n" if "\r\n" in readme else "\n"
    lines = readme.replace("\r\n", "\n").split("\n")
    later_verdicts = [entry for entry in entries[1:] if entry.synthesis]
    if _event_line(lines, _FIRST) is None:
        top = _below_title(lines)
        lines[top:top] = [*_part("history", first, first).split("\n"), ""]
    _add_events(lines, entries)
    if later_verdicts:
        _fold_first_verdict(lines, first)
        _put_verdict_first(lines, [_part("verdict", entry, first) for entry in later_verdicts])
    return newline.join(lines)


def _add_events(lines: list[str], entries: Sequence[Entry]) -> None:
    """Puts each missing entry above all that came before it."""
    first = entries[0]
    top = _event_line(lines, _FIRST) or 0
    for entry in entries[1:]:
        if (found := _event_line(lines, _link(entry, first))) is None:
            lines.insert(top, _part("event", entry, first))
        else:
            top = min(top, found)


def _put_verdict_first(lines: list[str], verdicts: list[str]) -> None:
    if written := [number for number, line in enumerate(lines) if line in verdicts]:
        for number in reversed(written[1:]):  # a merge keeps the line of each branch
            del lines[number]
        lines[written[0]] = verdicts[-1]
    else:
        top = _below_title(lines)
        lines[top:top] = [verdicts[-1], ""]


def _fold_first_verdict(lines: list[str], first: Entry) -> None:
    """Folds the replaced verdict away, so that its findings are not taken for today's."""
    opening = _part("fold", first, first)
    below = range(_event_line(lines, _FIRST) or 0, len(lines))
    start = next((number for number in below if lines[number].startswith(_FOLD_START)), None)
    end = next((number for number in below if lines[number].startswith(_FOLD_END)), None)
    if start and end and start < end and not any(opening in line for line in lines):
        lines[end:end] = ["</details>", ""]
        lines[start:start] = [opening, ""]


def _below_title(lines: list[str]) -> int:
    title = next((number for number, line in enumerate(lines) if line.startswith("# ")), None)
    if title is None:
        return 0
    if title + 1 == len(lines) or lines[title + 1].strip():
        lines.insert(title + 1, "")
    return title + 2


def _event_line(lines: list[str], link: str) -> int | None:
    item = re.compile(rf"[-*+] .*\]\({re.escape(link)}\)")
    return next((number for number, line in enumerate(lines) if item.match(line)), None)


def _link(entry: Entry, first: Entry) -> str:
    if entry is first:
        return _FIRST
    folder = relpath(f"/{entry.path}", f"/{first.path}")
    return quote(f"{folder}/README.md", errors="surrogateescape")


def _part(name: str, entry: Entry, first: Entry) -> str:
    link = _link(entry, first)
    return render(f"record/front/{name}.md", meta=entry.meta, synthesis=entry.synthesis, link=link)
