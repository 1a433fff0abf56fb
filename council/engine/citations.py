"""Checks a citation against the text its author was given, and repairs its path and line."""

import re
from collections import defaultdict
from collections.abc import Callable
from posixpath import basename, normpath

from council.engine.quotations import is_empty, is_trivial, locate
from council.model.evidence import Evidence, Line, file_lines, numbered, parse_numbered
from council.model.opinion import Citation
from council.model.text import one_line

_LINE_IN_PATH = re.compile(r"(?::|#|[ (]lines? )L?(\d{1,9})[-\u2013:,L\d ]{0,24}\)?$")
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]+:/")
_QUOTE_MARKS = "`'\" \n\t"
_FARTHEST_LINE = 5  # how far from any shown line a refutation may point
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
        found = map(self._item, ids)
        return list(dict.fromkeys(item.id for item in found if item))

    def place(self, path: str, line: int | None) -> tuple[str, int | None]:
        """The path as the evidence spells it, where only one file fits, and the line."""
        path, line = self._split(path, line)
        if len(files := self._files(path)) == 1 and path:
            return files[0], line
        return basename(path) if _ABSOLUTE.match(path) else path, line

    def around(self, path: str, line: int | None) -> Evidence | None:
        """The shown lines nearest to a place, for a claim whose quotation was not found."""
        shown = [(item, parse_numbered(item.text)) for item in self._by_path.get(path, ())]
        distances = [
            (abs(each.number - (line or 0)), item, lines, index)
            for item, lines in shown
            for index, each in enumerate(lines)
        ]
        if not distances:
            return None
        _, item, lines, index = min(distances, key=lambda each: each[0])
        return item.model_copy(update={"text": _excerpt(lines, index)})

    def check(
        self,
        path: str,
        line: int | None,
        quote: str,
        snapshot: ReadFile | None,
        refutes: bool = False,
    ) -> Citation:
        """Looks for a quotation at a place, and says where it was found or why it was not.

        `path` may be an evidence id. `snapshot` is given for a seat that can read files.

        A citation that `refutes` a finding can open the gate, so less is forgiven in it.
        """
        if is_empty(quote):
            return _failed("it quotes nothing")
        path, line = self._split(path, line)
        if named := self._item(path):
            if not (named.path and parse_numbered(named.text)):
                return _check_prose(named, quote, refutes)
            path = named.path
        if refutes and not path:
            return _failed("it names no file")
        if not (sources := self._sources(path, snapshot)):
            return _failed("its file is not in the evidence")
        numbers = (shown.number for _, _, lines in sources for shown in lines)
        if refutes and line and not any(abs(each - line) <= _FARTHEST_LINE for each in numbers):
            return _failed("its line is not in the evidence")
        matches = [
            (self._preference(item, lines[at], line), file, item, lines, at)
            for file, item, lines in sources
            for at in sorted(locate(quote, lines))
        ]
        if not matches:
            return _failed(f"its quotation is not in {'that file' if path else 'the evidence'}")
        (outdated, _, removed), file, item, lines, index = min(matches, key=lambda match: match[0])
        if refutes and is_trivial(quote, lines[index].text):
            return _failed("it quotes too little")
        return Citation(
            verified=True,
            evidence=item or None,
            path=file,
            line=None if outdated else lines[index].number,
            side="old" if removed or outdated else "new",
            quoted=one_line(lines[index].text)[:_EXCERPT_WIDTH],
            excerpt=_excerpt(lines, index),
        )

    def _preference(self, item_id: str, found: Line, cited: int | None) -> tuple[bool, int, bool]:
        """Orders the matches of a quotation: today's code first, then the nearest, then the kept.

        A revisit also shows past versions, whose numbers lead nowhere in the files that it records.
        """
        kind = item.kind if (item := self._item(item_id)) else ""
        removed = found.mark == "-"
        outdated = kind == "earlier-diff" or (kind == "later-diff" and removed)
        return outdated, abs(found.number - (cited or 0)), removed

    def _item(self, written: str) -> Evidence | None:
        return self._by_id.get(written.strip("[] ").lower())

    def _split(self, path: str, line: int | None) -> tuple[str, int | None]:
        """A written path without its quote marks, backslashes and trailing line number."""
        if path in self._by_path:
            return path, line
        path = path.strip(_QUOTE_MARKS).replace("\\", "/")
        if suffix := _LINE_IN_PATH.search(path):
            path, line = path[: suffix.start()].strip(_QUOTE_MARKS + ",("), line or int(suffix[1])
        return path and normpath(path), line

    def _files(self, path: str) -> list[str]:
        """The files that a path may mean: it may lack leading folders, or have too many."""
        unprefixed = re.sub(r"^[ab]/", "", path)
        if exact := [each for each in (path, unprefixed) if each in self._by_path]:
            return exact[:1]
        written = f"/{unprefixed.lower()}"
        known = {file: f"/{file.lower()}" for file in self._by_path}
        within = [file for file, spelled in known.items() if written.endswith(spelled)]
        if within:
            return [max(within, key=len)]
        return [file for file, spelled in known.items() if not path or spelled.endswith(written)]

    def _sources(self, path: str, snapshot: ReadFile | None) -> list[tuple[str, str, list[Line]]]:
        """Each text in which to look: its file, its evidence id if it has one, and its lines."""
        readable = snapshot and path and snapshot(path) is not None
        sources = []
        for file in [path] if readable else self._files(path):
            items = self._by_path.get(file, ())
            sources += [(file, item.id, parse_numbered(item.text)) for item in items]
            if snapshot and path and (text := snapshot(file)) is not None:
                sources.append((file, "", file_lines(text)))
        return sources


def _failed(problem: str) -> Citation:
    return Citation(verified=False, problem=problem)


def _check_prose(item: Evidence, quote: str, refutes: bool) -> Citation:
    lines = file_lines(item.text)
    if not (found := locate(quote, lines)):
        return _failed(f"its quotation is not in {item.id}")
    if refutes and is_trivial(quote, lines[min(found)].text):
        return _failed("it quotes too little")
    return Citation(verified=True, evidence=item.id)


def _excerpt(lines: list[Line], index: int) -> str:
    around = lines[max(0, index - _EXCERPT_RADIUS) : index + _EXCERPT_RADIUS + 1]
    if (cited := lines[index]).mark != "-":  # an item's next stretch may be far away
        near = range(cited.number - _EXCERPT_RADIUS, cited.number + _EXCERPT_RADIUS + 1)
        around = [line for line in around if line.mark == "-" or line.number in near]
    return numbered(
        line._replace(text=line.text[: _EXCERPT_WIDTH - 1] + "…")
        if len(line.text) > _EXCERPT_WIDTH
        else line
        for line in around
    )
