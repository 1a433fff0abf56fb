"""Finds the files that have an identifier, and the texts that cite a decision."""

import re
from collections.abc import Iterable

from council.model.own_output import is_own_output
from council.model.state import Decision
from council.repo.blob_index import BlobIndex
from council.repo.source_tree import SourceTree
from council.source.identifiers import declared_names, identifiers_in
from council.source.kinds import folder_of, generated_kind, name_of, role
from council.version import VERSION

_SERIES = ("adr", "rfc", "pep", "kep")
CITING_WORDS = (*_SERIES, "decision")  # a commit message without one of these is not searched
# One pattern a series, because a pattern that starts with fixed text is searched far faster.
_BY_NUMBER = {
    series: re.compile(rf"{series}(?<![a-z]{series})s?[ #_/(:-]{{0,3}}(\d{{1,5}})(?!\d)".encode())
    for series in _SERIES
}
_BY_FILE_NAME = re.compile(rb"\d\d[-_][a-z][a-z\d]*+(?:[-_][a-z\d]++)++")
# Identifiers are stored in hexadecimal, since the tokenizer would fold their case. One that
# a file declares is stored once more, with this mark.
_DECLARED = "x"


def citations_in(text: bytes) -> set[str]:
    """Keys such as `adr-16`, and anything shaped like a record's file name or id."""
    lower = text.lower()
    found = {name.decode() for name in _BY_FILE_NAME.findall(lower)}
    for series, pattern in _BY_NUMBER.items():
        found.update(f"{series}-{int(number)}" for number in pattern.findall(lower))
    return found


def citation_keys(decision: Decision) -> set[str]:
    """The keys that stand for a decision: its number, and its file's name or its id."""
    adr = decision.adr
    name = name_of(decision.path if adr else decision.id).lower()
    if name.partition(".")[0] in ("readme", "index"):
        name = name_of(folder_of(decision.path)).lower()
    keys = {each.decode() for each in _BY_FILE_NAME.findall(name.encode())}
    return keys | {adr.label.lower()} if adr and adr.label else keys


class ReadingIndex(BlobIndex[str]):
    """Finds some files of one tree by their identifiers. A file's summary is its citations."""

    largest_file = 2_000_000

    def __init__(self, tree: SourceTree, paths: Iterable[str]) -> None:
        files = [tree.files[path] for path in paths if path in tree.files]
        super().__init__(tree.repo, tree.id, files, f"identifiers-{VERSION}.sqlite")

    def files_with(self, identifier: str, declared: bool = False) -> list[str]:
        """The files that have the identifier outside a comment or, if asked, that declare it."""
        return sorted(self.matching(identifier.encode().hex() + _DECLARED * declared))

    def is_worth_reading(self, path: str) -> bool:
        return role(path) != "asset" and generated_kind(path) in (None, "generated")

    def read(self, paths: list[str], content: bytes) -> tuple[str, list[str]]:
        is_own = all(is_own_output(path, content) for path in paths)
        text = b"" if is_own or b"\0" in content else content
        declared = (name.encode().hex() + _DECLARED for name in declared_names(text))
        return " ".join(citations_in(text)), [*map(bytes.hex, identifiers_in(text)), *declared]
