"""The files of one git tree."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from council.model.base import digest
from council.model.globs import PathSet
from council.repo.objects import TreeFile, find_files, read_files
from council.repo.repository import Repository, excluding


class SourceTree:
    """Lists and reads the files of one tree, leaving out the `records` folder."""

    def __init__(self, repo: Repository, tree: str, records: str) -> None:
        self.repo = repo
        self.id = tree
        self.records = records

    @cached_property
    def files(self) -> Mapping[str, TreeFile]:
        return find_files(self.repo, self.id, excluding(self.records))

    @cached_property
    def paths(self) -> PathSet:
        return PathSet(self.files)

    def fingerprint(self, pattern: str) -> str:
        """A hash of the content under the pattern; empty if there is none."""
        found = self.paths.matching(pattern)
        if found == [pattern]:
            return self.files[pattern].blob
        return digest([(path, self.files[path].blob) for path in found]) if found else ""

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with its content. Links, submodules and missing files are skipped."""
        return read_files(self.repo, (self.files[path] for path in paths if path in self.files))
