"""Checks a quotation against the text its author was given."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate

from council.model.evidence import Evidence, Line, file_lines, numbered, parse_numbered
from council.model.opinion import Citation
from council.model.text import one_line

_GUTTER = re.compile(r"^[ \t]*(?:\d+ [-+|]|[-+])(?= |\t|\w|$)", re.MULTILINE)
_SHORTEST_QUOTE = 3
_EXCERPT_RADIUS = 3
_EXCERPT_WIDTH = 200

ReadFile = Callable[[str], str | None]


class Citations:
    def __init__(self, items: list[Evidence]) -> None:
        self._by_id = {item.id.lower(): item for item in items}
        self._by_path: dict[str, list[Evidence]] = defaultdict(list)
        for item in items:
            if item.path:
                self._by_path[item.path].append(item)

    def known_ids(self, ids: list[str]) -> list[str]:
        found = (self._by_id.get(each.strip("[] ").lower()) for each in ids)
        return list(dict.fromkeys(item.id for item in found if item))

    def check(self, path: str, line: int | None, quote: str, snapshot: ReadFile | None) -> Citation:
        """`path` may be an evidence id. `snapshot` is given for a seat that can read files."""
        if len(one_line(quote)) < _SHORTEST_QUOTE:
            return Citation(verified=False, problem="it quotes nothing")
        if named := self._by_id.get(path.strip("[] ").lower()):
            if not (named.path and parse_numbered(named.text)):
                return _check_prose(named, quote)
            path = named.path
        path = self._spelled(path.strip())
        sources = [(item.id, parse_numbered(item.text)) for item in self._by_path.get(path, ())]
        if snapshot and (text := snapshot(path)) is not None:
            sources.append(("", file_lines(text)))
        if not sources:
            return Citation(verified=False, problem="its file is not in the evidence")
        if line and not any(shown.number == line for _, lines in sources for shown in lines):
            return Citation(verified=False, problem="its line is not in the evidence")
        matches = [
            (abs(lines[index].number - (line or 0)), lines[index].mark == "-", item, lines, index)
            for item, lines in sources
            for index in _locate(quote, lines)
        ]
        if not matches:
            return Citation(verified=False, problem="its quotation is not in that file")
        _, removed, item, lines, index = min(matches, key=lambda match: match[:2])
        return Citation(
            verified=True,
            evidence=item or None,
            path=path,
            line=lines[index].number,
            side="old" if removed else "new",
            quoted=one_line(lines[index].text)[:_EXCERPT_WIDTH],
            excerpt=_excerpt(lines, index),
        )

    def _spelled(self, path: str) -> str:
        """Forgive the `a/` and `b/` of a diff header, and a leading `./`."""
        bare = re.sub(r"^[ab.]/", "", path)
        return bare if path not in self._by_path and bare in self._by_path else path


def _check_prose(item: Evidence, quote: str) -> Citation:
    if one_line(quote) in one_line(item.text):
        return Citation(verified=True, evidence=item.id)
    return Citation(verified=False, problem=f"its quotation is not in {item.id}")


def _locate(quote: str, lines: list[Line]) -> set[int]:
    """Where the quotation starts, reading the diff as shown, as the new file and as the old."""
    found = set()
    spellings = {one_line(quote), one_line(_GUTTER.sub("", quote))}
    for hidden in ("", "-", "+"):
        kept = [i for i, line in enumerate(lines) if line.mark != hidden and line.text.strip()]
        texts = [one_line(lines[index].text) for index in kept]
        starts = [0, *accumulate(len(text) + 1 for text in texts)]
        joined = " ".join(texts)
        for spelling in spellings:
            if len(spelling) >= _SHORTEST_QUOTE:
                for match in re.finditer(re.escape(spelling), joined):
                    found.add(kept[bisect_right(starts, match.start()) - 1])
    return found


def _excerpt(lines: list[Line], index: int) -> str:
    around = lines[max(0, index - _EXCERPT_RADIUS) : index + _EXCERPT_RADIUS + 1]
    return numbered(
        line._replace(text=line.text[: _EXCERPT_WIDTH - 1] + "…")
        if len(line.text) > _EXCERPT_WIDTH
        else line
        for line in around
    )
