"""Confirms that a blob was a version of a file, since a record can pair any blob with any path."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from council.repo.objects import ReadBlob
from council.repo.repository import GitError, Repository, skipping_default_records
from council.repo.tree_lookup import TreeLookup

_RAW_LOG = ("log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--full-history")


class FileVersions:
    """Knows the files of `tree`, and every version that a commit added or replaced `since`."""

    def __init__(
        self, repo: Repository, read: ReadBlob, tree: str, since: datetime, records: str
    ) -> None:
        self._repo, self._tree, self._since, self._records = repo, tree, since, records
        self._trees = TreeLookup(repo, read, submodules=False)

    def has(self, path: str, blob: str, commits: Iterable[str | None]) -> bool:
        """`commits` are searched too. A tree does not count, as it could be any folder's."""
        for place in (self._tree, *(f"{commit}^{{commit}}" for commit in commits if commit)):
            with suppress(GitError):  # a squash erases commits
                if self._trees.blob(place, path) == blob:
                    return True
        return (path, blob) in self._in_history

    @cached_property
    def _in_history(self) -> set[tuple[str, str]]:
        if self._repo.treeless:  # git would fetch each commit's trees in turn
            return set()
        since = f"--max-age={max(0, int(self._since.timestamp()))}"
        try:
            fields = self._repo.names(
                *_RAW_LOG, since, "HEAD", "--", *skipping_default_records(self._records)
            )
        except GitError:
            return set()
        found = set()
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, _ = details.lstrip("\n:").split()
            sides = ((old_mode, old), (new_mode, new))
            found |= {(path, blob) for mode, blob in sides if mode != "160000"}
        return found
