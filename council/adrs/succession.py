"""Follows one record's reference to another, by link, name or number."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from council.adrs.layout import SUFFIXES, Candidate, Name

_TOKEN = re.compile(r"[\w%./-]+")
_NUMBER = re.compile(
    r"(?i)(?<![\w./-])(?:[a-z-]{0,20}(?:adr|dec|d)[ #_-]{0,2}(?:[a-z]{1,12}-)?)?"
    r"(\d{1,5})\b(?![-/]\d)"
)


def references_in(line: str) -> list[str]:
    """Returns the file names in a line or, if it has none, its first record number."""
    tokens = [unquote(token).rstrip("./") for token in _TOKEN.findall(line)]
    files = [token for token in tokens if token.lower().endswith(SUFFIXES)]
    names = [
        token
        for token in tokens
        if re.match(r"(?i)(?:adr-?)?\d+-[\d-]*[a-z]", token.split("/")[-1])
    ]
    return files or names or _NUMBER.findall(re.sub(r"//\S+", "", line))[:1]


class ReferenceResolver:
    def __init__(self, records: Iterable[Candidate]) -> None:
        self._paths = set()
        self._known: dict[str | int | None, list[Candidate]] = defaultdict(list)
        for record in records:
            self._paths.add(record.id)
            self._known[record.name.key].append(record)
            self._known[record.name.number].append(record)

    def follow(self, origin: Candidate, reference: str) -> str | None:
        """Returns the id of the one record that fits, or None. Numbers can repeat."""
        folder = posixpath.dirname(origin.path)
        if (linked := posixpath.normpath(posixpath.join(folder, reference))) in self._paths:
            return linked if linked != origin.path else None
        if reference.isdecimal():
            fitting = [each for each in self._known[int(reference)] if each.home == origin.home]
        elif origin.is_log and (number := Name.of(reference).number):  # a link within the file
            fitting = [each for each in self._known[number] if each.home == origin.home]
        else:
            name = posixpath.basename(reference)
            stem = name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name
            fitting = self._known[Name.of(stem).key]
        others = [each.id for each in fitting if each is not origin]
        nearest = [path for path in others if posixpath.dirname(path) == folder] or others
        return nearest[0] if len(nearest) == 1 else None
