"""A search index of files. It is keyed by blob, so all branches share it and no row goes stale."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Generic, TypeVar

from council.repo.cache import Cache, writing
from council.repo.objects import TreeFile, absent_blobs, blob_sizes, paths_by_blob, read_blobs
from council.repo.repository import Repository

Summary = TypeVar("Summary", int, str)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, blob TEXT UNIQUE, summary);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'");
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)
"""


class BlobIndex(Generic[Summary]):
    """Answers for some files of one tree, whatever else the cache has seen. Close it after use."""

    largest_file: int  # in bytes; a larger one has no terms

    def __init__(self, repo: Repository, tree: str, files: Iterable[TreeFile], name: str) -> None:
        self._repo, self._tree = repo, tree
        self._by_blob = paths_by_blob(files)
        self._by_number: dict[int, list[str]] = {}
        self._summaries: dict[str, Summary] = {}
        self._cache = Cache(repo.cache_dir / name, _SCHEMA, self._fill)

    def read(self, paths: list[str], content: bytes) -> tuple[Summary, Iterable[str]]:
        """What to keep about a blob that is at these paths, and the terms to find it by."""
        raise NotImplementedError

    def is_worth_reading(self, path: str) -> bool:
        return True

    def close(self) -> None:
        self._cache.close()

    @property
    def summaries(self) -> dict[str, Summary]:
        """By path. Those that are empty or zero are left out."""
        return self._cache.use(lambda db: self._summaries)

    def matching(self, term: str) -> list[str]:
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
        found = self._cache.use(
            lambda db: json.loads(db.execute(query, [f'"{term}"']).fetchone()[0])
        )
        return [path for number in found for path in self._by_number.get(number, ())]

    def _fill(self, db: sqlite3.Connection) -> None:
        known = self._known(db)
        if self._unread(known):
            with writing(db):
                self._add(db, self._unread(self._known(db)))  # another run may have read some
            known = self._known(db)
        self._by_number = {number: self._by_blob[blob] for number, blob, _ in known}
        self._summaries = {path: x for _, blob, x in known if x for path in self._by_blob[blob]}

    def _known(self, db: sqlite3.Connection) -> list[tuple[int, str, Summary]]:
        query = "SELECT blobs.* FROM json_each(?) CROSS JOIN blobs ON blob = value"
        return db.execute(query, [json.dumps(list(self._by_blob))]).fetchall()

    def _unread(self, known: list[tuple[int, str, Summary]]) -> list[str]:
        done = {blob for _, blob, _ in known}
        missing = (blob for blob in self._by_blob if blob not in done)
        wanted = [blob for blob in missing if any(map(self.is_worth_reading, self._by_blob[blob]))]
        absent = absent_blobs(self._repo, self._tree) if wanted else set()
        return [blob for blob in wanted if blob not in absent]

    def _add(self, db: sqlite3.Connection, blobs: list[str]) -> None:
        sizes = blob_sizes(self._repo, blobs)
        insert = "INSERT INTO blobs (blob, summary) VALUES (?, ?)"
        db.executemany(insert, [(x, None) for x, size in sizes.items() if size > self.largest_file])
        small = [blob for blob, size in sizes.items() if size <= self.largest_file]
        for blob, content in read_blobs(self._repo, small):
            summary, terms = self.read(self._by_blob[blob], content)
            number = db.execute(insert, [blob, summary]).lastrowid
            db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", [number, " ".join(terms)])
