"""Finds the files that have an identifier, or that cite a decision."""

from collections.abc import Iterable

from council.model.own_output import is_own_output
from council.relevance.citations import citations_in
from council.repo.blob_index import BlobIndex
from council.repo.source_tree import SourceTree
from council.source.identifiers import declared_names, identifiers_in
from council.source.kinds import generated_kind, role
from council.version import VERSION

# Identifiers are stored in hexadecimal, since the tokenizer would fold their case. One that
# a file declares is stored once more, with this mark.
_DECLARED = "x"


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
