"""Finds the lines that answer a lookup, among the files that seats may read."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from council.evidence.context import EvidenceContext
from council.evidence.related.snippets import definition_snippet
from council.model.text import count
from council.repo.listing import files_containing
from council.repo.repository import excluding
from council.source.kinds import generated_kind, role
from council.source.navigator import Navigator
from council.source.syntax import Definition
from council.source.words import terms

_NO_SUCH_FILE = "no such file, or seats may not read it"

_RANGE = re.compile(r"(?::|#L| lines? )L?(\d{1,9})(?: ?([-\u2013:,]) ?L?(\d{1,9})?)?$")
_NAME = re.compile(r"[\w$]+[?!]?(?:(?:\.|::|#|->|\\)[\w$]+[?!]?)*")
_AROUND_A_LINE = 30  # for `path:line`
_AROUND_A_USE = 5
_AROUND_A_MATCH = 2
_DEFINITIONS = 4
_LIKELY_BODY = 80  # lines of a definition whose end the parser could not find
_FILES_SHOWN = 12
_FILES_SEARCHED = 40
_NAMES_LISTED = 40
_ROLES = ("source", "config", "manifest", "test", "docs", "changelog", "asset")
_WORD = re.compile(r"`?[\w$./\\-]+(?:(?:::|#|:)[\w$-]+)*[`(]?")
_LOOKS_LIKE_CODE = re.compile(r"[_`(#]|\w(?:\.|::)\w|[a-z\d][A-Z]")
_WORDS_TRIED = 40
_MOST_NAMED = 8
_NAMESAKES = 3


class Place(NamedTuple):
    path: str
    line: int  # the one that matched
    lines: list[int]


class Places(NamedTuple):
    """The places that answer a lookup, the most useful first."""

    places: Sequence[Place] = ()
    note: str = ""


class PlaceFinder:
    """Matches only redacted text, so that a seat cannot test its guesses at a secret."""

    def __init__(self, context: EvidenceContext, readable: Collection[str]) -> None:
        self.context = context
        self._readable = readable
        self.rows = cache(self._redacted_rows)

    def file(self, target: str) -> Places:
        written, first, last = self.split_range(target)
        if len(paths := self.paths_meant(written)) > 1:
            return Places(note=f"several files have that name: {listed(paths)}")
        if not paths:
            return self._folder(written)
        if not (length := len(self.rows(paths[0]))):
            return Places(note=_NO_SUCH_FILE)
        if first > length:
            return Places(note=f"it has {count(length, 'line')}")
        return Places([Place(paths[0], first, self.lines(paths[0], first, last or length))])

    def definition(self, target: str) -> Places:
        found = self.definitions(target)
        if all(each.kind == "signature" for each in found):
            mentions = self._mentions(target, self._readable, "no definition was recognised")
            return mentions._replace(places=[*self._likely_definitions(mentions), *mentions.places])
        found = [each for each in found if each.kind != "signature"]
        others = [f"{each.path}:{each.line}" for each in found[_DEFINITIONS:]]
        note = f"also defined at {listed(others)}" if others else ""
        return Places([self.whole(each) for each in found[:_DEFINITIONS]], note)

    def uses(self, target: str) -> Places:
        written, scope = self._split_scope(target)
        name, context = _name_in(written), self.context

        def holding(word: str) -> list[str]:
            return [path for path in context.corpus.files_naming(word) if path in scope]

        uses = Navigator(context.text_of, holding).uses_of(name) if name else []
        found = [(x.path, x.line) for x in uses if self._shows(x.path, x.line, x.name)]
        if not found:
            return self._mentions(written, scope, "no use was recognised")
        # The parser reads only so many files, and a seat must not take its list for complete.
        word, using = re.compile(rf"\b{re.escape(uses[0].name)}\b"), {x.path for x in uses}
        others = sorted(set(holding(uses[0].name)) - using, key=_source_first)
        naming = [x for x in others[:_FILES_SEARCHED] if any(map(word.search, self.rows(x)))]
        notes = [f"the name is also in {listed(naming)}"] * bool(naming)
        return self._around(found, _AROUND_A_USE, notes, len(others) > _FILES_SEARCHED)

    def search(self, target: str) -> Places:
        whole = self._search(target, self._readable)
        text, scope = self._split_scope(target)
        return whole if whole.places or text == target else self._search(text, scope)

    def _split_scope(self, target: str) -> tuple[str, Collection[str]]:
        """Reads `NAME in FOLDER` or `NAME in FILE` as a name, and the files to look in."""
        name, _, place = target.rpartition(" in ")
        prefix = f"{plain_path(place)}/"
        scope = {path for path in self._readable if f"{path}/".startswith(prefix)}
        return (name, scope) if name and scope else (target, self._readable)

    def _search(self, text: str, scope: Collection[str]) -> Places:
        context = self.context
        holding = files_containing(
            context.repo, context.subject.tree, text, excluding(context.records)
        )
        paths = sorted((path for path in holding if path in scope), key=_source_first)
        found = [
            (path, number)
            for path in paths[:_FILES_SEARCHED]
            for number, row in enumerate(self.rows(path), 1)
            if text in row
        ]
        if not found:
            return Places(note="nothing that seats may read holds this exact text")
        return self._around(found, _AROUND_A_MATCH, [], len(paths) > _FILES_SEARCHED)

    def definitions(self, target: str) -> list[Definition]:
        name = _name_in(target)
        found = self.context.navigator.definitions_of(name) if name else []
        return [each for each in found if self._shows(each.path, each.line, each.name)]

    def whole(self, definition: Definition) -> Place:
        """A definition's lines, with its comment and the heading of its type."""
        longest = definition_snippet(self.context.navigator, definition, 0).sizes[-1]
        path, spans = definition.path, [*longest, (definition.first, definition.last)]
        lines = {line for span in spans for line in self.lines(path, *span)}
        return Place(path, definition.line, sorted(lines))

    def split_range(self, target: str) -> tuple[str, int, int | None]:
        """The path in a target, and the first and last line that it asks for."""
        target = target.strip("`'\" ")
        if target in self._readable or not (found := _RANGE.search(target)):
            return target, 1, None
        path, first = target[: found.start()], int(found[1])
        if not found[2]:
            return path, first - _AROUND_A_LINE, first + _AROUND_A_LINE
        if not found[3]:
            return path, first, None
        first, last = sorted([first, int(found[3])])
        return path, first, max(last, 1)

    def paths_meant(self, written: str) -> list[str]:
        """The readable files that a path may mean. It may lack folders, or have a diff's prefix."""
        path = plain_path(written)
        spellings = (written, path, re.sub(r"^[ab]/", "", path))
        if exact := [each for each in spellings if each in self._readable]:
            return exact[:1]
        return sorted(each for each in self._readable if each.endswith(f"/{path}"))

    def _folder(self, written: str) -> Places:
        prefix = f"{plain_path(written)}/".removeprefix("./")
        inside = (x.removeprefix(prefix) for x in self._readable if x.startswith(prefix))
        names = sorted({"".join(path.partition("/")[:2]) for path in inside})
        return Places(note=f"a folder that holds {listed(names)}" if names else _NO_SUCH_FILE)

    def _mentions(self, target: str, scope: Collection[str], problem: str) -> Places:
        """The lines that hold a name, for languages and forms that the parser does not know."""
        words = re.findall(r"[\w$-]+", _name_in(target) or target)
        found = self._search(words[-1], scope) if words else Places()
        if not found.places:
            return Places(note="nothing that seats may read holds this name")
        return found._replace(note=f"{problem}, so this is a search for the name; {found.note}")

    def _around(
        self, found: list[tuple[str, int]], reach: int, notes: list[str], has_more: bool
    ) -> Places:
        """The lines around each match, with one match from each file before a second from any."""
        by_file: dict[str, list[int]] = {}
        for path, line in dict.fromkeys(found):
            by_file.setdefault(path, []).append(line)
        paths = list(by_file)
        turns = zip_longest(*([(x, line) for line in by_file[x]] for x in paths[:_FILES_SHOWN]))
        matches = (match for turn in turns for match in turn if match)
        places = [self._in_function(path, line, reach) for path, line in matches]
        total = sum(map(len, by_file.values()))
        summary = [f"found {count(total, 'line')} in {count(len(paths), 'file')}"]
        if rest := paths[_FILES_SHOWN:]:
            summary.append(f"not shown: {listed(f'{path}:{by_file[path][0]}' for path in rest)}")
        more = ["further files were not read"] * has_more
        return Places(places, "; ".join([*summary, *notes, *more]))

    def _in_function(self, path: str, line: int, reach: int) -> Place:
        """The lines around one, under the line that names their function."""
        file = self.context.navigator.file(path)
        if not (function := file and file.enclosing(line)):
            return Place(path, line, self.lines(path, line - reach, line + reach))
        first, last = max(function.first, line - reach), min(function.last, line + reach)
        return Place(path, line, [function.line, *self.lines(path, first, last)])

    def _likely_definitions(self, mentions: Places) -> list[Place]:
        """What follows the mentions that are not indented, and that do not end a statement."""
        likely = []
        for path, line, _ in mentions.places:
            row = self.rows(path)[line - 1].rstrip()
            if role(path) == "source" and row[:1].isalpha() and not row.endswith(";"):
                lines = self.lines(path, line - _AROUND_A_MATCH, line + _LIKELY_BODY)
                likely.append(Place(path, line, lines))
        return likely[:_DEFINITIONS]

    def lines(self, path: str, first: int, last: int) -> list[int]:
        return list(range(max(first, 1), min(last, len(self.rows(path))) + 1))

    def _shows(self, path: str, line: int, name: str) -> bool:
        """Whether a seat may read that line, and redaction has left the name on it."""
        return path in self._readable and name in "".join(self.rows(path)[line - 1 : line])

    def _redacted_rows(self, path: str) -> list[str]:
        """A file's lines; none if it is binary, where a secret would go unseen."""
        text = self.context.text_of(path)
        if "\0" in text:
            return []
        return self.context.redact(text, path).removesuffix("\n").split("\n")


def plain_path(written: str) -> str:
    return posixpath.normpath(written.replace("\\", "/").lstrip("/") or ".")


def _name_in(target: str) -> str:
    """The name in a target such as `def Cart.total(self)`; empty if there is none."""
    heading = re.sub(r"^func +\([^)]*\)", "", target).partition("(")[0]
    return next(reversed(_NAME.findall(heading)), "")


def _source_first(path: str) -> tuple[bool, int, str]:
    return generated_kind(path) is not None, _ROLES.index(role(path)), path


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")


def places_named_in(text: str, finder: PlaceFinder) -> list[Places]:
    """Words that are spelled like code come first, and count even if they name several things."""
    words = [each.rstrip(".-") for each in _WORD.findall(text)]
    words = [each for each in dict.fromkeys(words) if terms(each)]
    words.sort(key=lambda word: not (_LOOKS_LIKE_CODE.search(word) or "/" in word))
    found: list[Places] = []
    for word in words[:_WORDS_TRIED]:
        places = _files(word, finder) or _definitions(word, text, finder)
        found += [each for each in places if each not in found]
    return found[:_MOST_NAMED]


def _files(word: str, finder: PlaceFinder) -> list[Places]:
    written = finder.split_range(word.strip("`("))[0]
    lines = word.strip("`(").removeprefix(written)
    paths = finder.paths_meant(written)
    is_plain_word = written.isalpha() and written.islower()
    if len(paths) > _NAMESAKES or (is_plain_word and "`" not in word):
        return []
    return [finder.file(path + lines) for path in paths]


def _definitions(word: str, text: str, finder: PlaceFinder) -> list[Places]:
    if "/" in word or "-" in word:
        return []
    found = finder.definitions(word.strip("`("))
    found = [each for each in found if each.kind != "signature"] or found
    if not _LOOKS_LIKE_CODE.search(word):
        # An ordinary word is taken for a name only where it can mean just one function or type.
        found = [x for x in found if x.kind in ("function", "type") and role(x.path) != "test"]
        # Methods are often named by everyday verbs, such as `read`.
        is_method = f"{word} method" in text or f"method {word}" in text
        found = [x for x in found if is_method or not x.owner]
        found = found if len(found) == 1 else []
    return [Places([finder.whole(each)]) for each in found[:_NAMESAKES]]
