"""Keeps a reading of each record and of each file, by content, so that none goes stale."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from council.model.own_output import is_own_output
from council.relevance.citations import citations_in
from council.relevance.mentions import Mention, mentions_of
from council.relevance.passages import passages_of
from council.relevance.records import Record
from council.repo.cache import Cache, writing
from council.repo.objects import absent_blobs, blob_sizes, read_blobs
from council.repo.source_tree import SourceTree
from council.source.identifiers import declared_names, identifiers_in
from council.source.kinds import generated_kind, role
from council.source.words import term_counts
from council.version import VERSION

# Identifiers are stored in hexadecimal, since the tokenizer would fold their case. One that
# a file declares is stored once more, with a mark.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (digest TEXT PRIMARY KEY, reading TEXT);
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, blob TEXT UNIQUE, citations TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS identifiers USING fts5(
    names, content = '', detail = none, columnsize = 0, tokenize = ascii)
"""
_DECLARED = "x"
_LARGEST_FILE = 2_000_000


class RecordReading(NamedTuple):
    terms: dict[str, int]
    mentions: list[Mention]


class _FileRow(NamedTuple):
    number: int
    blob: str
    citations: str


class ReadingIndex:
    """Answers for the files of one tree, whatever else the cache has seen."""

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        file = tree.repo.cache_dir / f"readings-{VERSION}-1.sqlite"
        self._cache = Cache(file, _SCHEMA, self._fill)
        self._rows: list[_FileRow] = []
        self._by_number: dict[int, list[str]] = {}

    def close(self) -> None:
        self._cache.close()

    def readings(self, records: Sequence[Record]) -> list[RecordReading]:
        digests = [_digest(each) for each in records]

        def read(db: sqlite3.Connection) -> list[RecordReading]:
            query = "SELECT records.* FROM json_each(?) CROSS JOIN records ON digest = value"
            known = dict(db.execute(query, [json.dumps(digests)]))
            pairs = zip(digests, records, strict=True)
            if new := {key: _read_record(each) for key, each in pairs if key not in known}:
                with writing(db):
                    db.executemany("INSERT OR REPLACE INTO records VALUES (?, ?)", new.items())
            known |= new
            loaded = (json.loads(known[key]) for key in digests)
            return [RecordReading(terms, [*map(Mention._make, rows)]) for terms, rows in loaded]

        return self._cache.use(read)

    def files_with(self, identifier: str, declared: bool = False) -> list[str]:
        """The files that have the identifier outside a comment or, if asked, that declare it."""
        token = identifier.encode().hex() + _DECLARED * declared

        def read(db: sqlite3.Connection) -> list[str]:
            query = "SELECT json_group_array(rowid) FROM identifiers WHERE identifiers MATCH ?"
            (numbers,) = db.execute(query, [token]).fetchone()
            return [path for each in json.loads(numbers) for path in self._by_number.get(each, ())]

        return sorted(self._cache.use(read))

    def citations(self) -> dict[str, list[str]]:
        """By path, whatever looks like the citation of a decision."""
        rows = self._cache.use(lambda db: [row for row in self._rows if row.citations])
        return {path: row.citations.split() for row in rows for path in self._by_blob[row.blob]}

    @cached_property
    def _by_blob(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, file in self._tree.files.items():
            if file.regular:
                found[file.blob].append(path)
        return found

    def _fill(self, db: sqlite3.Connection) -> None:
        self._rows = self._known(db)
        if self._unread():
            with writing(db):
                self._rows = self._known(db)  # another run may have read them meanwhile
                self._add(db, self._unread())
            self._rows = self._known(db)
        self._by_number = {row.number: self._by_blob[row.blob] for row in self._rows}

    def _known(self, db: sqlite3.Connection) -> list[_FileRow]:
        query = "SELECT files.* FROM json_each(?) CROSS JOIN files ON blob = value"
        return [*map(_FileRow._make, db.execute(query, [json.dumps(list(self._by_blob))]))]

    def _unread(self) -> set[str]:
        missing = self._by_blob.keys() - {row.blob for row in self._rows}
        wanted = {blob for blob in missing if any(map(_is_worth_reading, self._by_blob[blob]))}
        return wanted and wanted - absent_blobs(self._tree.repo, self._tree.id)

    def _add(self, db: sqlite3.Connection, blobs: set[str]) -> None:
        repo, insert = self._tree.repo, "INSERT INTO files (blob, citations) VALUES (?, ?)"
        sizes = blob_sizes(repo, blobs)
        db.executemany(insert, [(blob, "") for blob, n in sizes.items() if n > _LARGEST_FILE])
        for blob, content in read_blobs(repo, (x for x, n in sizes.items() if n <= _LARGEST_FILE)):
            is_own = all(is_own_output(path, content) for path in self._by_blob[blob])
            text = b"" if is_own or b"\0" in content else content
            number = db.execute(insert, [blob, " ".join(citations_in(text))]).lastrowid
            declared = (name.encode().hex() + _DECLARED for name in declared_names(text))
            names = " ".join([*map(bytes.hex, identifiers_in(text)), *declared])
            db.execute("INSERT INTO identifiers (rowid, names) VALUES (?, ?)", [number, names])


def _is_worth_reading(path: str) -> bool:
    return role(path) != "asset" and generated_kind(path) in (None, "generated")


def _digest(record: Record) -> str:
    content = f"{record.decision.path}\0{record.text}"
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def _read_record(record: Record) -> str:
    passages = passages_of(record.decision.path, record.text)
    return json.dumps([term_counts(record.text), mentions_of(passages)])
