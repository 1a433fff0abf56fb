"""Keeps a reading of each record and of each file, by content, so that none goes stale."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from council.model.own_output import is_own_output
from council.relevance.citations import citations_in
from council.relevance.mentions import Mention, mentions_of
from council.relevance.passages import passages_of
from council.relevance.records import Record
from council.repo.blob_index import BlobIndex
from council.repo.cache import Cache, writing
from council.repo.repository import Repository
from council.repo.source_tree import SourceTree
from council.source.identifiers import declared_names, identifiers_in
from council.source.kinds import generated_kind, role
from council.source.words import term_counts
from council.version import VERSION

_RECORDS = "CREATE TABLE IF NOT EXISTS records (digest TEXT PRIMARY KEY, reading TEXT)"
# Identifiers are stored in hexadecimal, since the tokenizer would fold their case. One that
# a file declares is stored once more, with this mark.
_DECLARED = "x"


class RecordReading(NamedTuple):
    terms: dict[str, int]
    mentions: list[Mention]


class ReadingIndex(BlobIndex[str]):
    """Finds some files of one tree by their identifiers, and keeps the citations in each."""

    largest_file = 2_000_000

    def __init__(self, tree: SourceTree, paths: Iterable[str]) -> None:
        files = [tree.files[path] for path in paths if path in tree.files]
        super().__init__(tree.repo, tree.id, files, f"identifiers-{VERSION}.sqlite")

    def files_with(self, identifier: str, declared: bool = False) -> list[str]:
        """The files that have the identifier outside a comment or, if asked, that declare it."""
        return sorted(self.matching(identifier.encode().hex() + _DECLARED * declared))

    def citations(self) -> dict[str, list[str]]:
        """By path, whatever looks like the citation of a decision."""
        return {path: citations.split() for path, citations in self.summaries.items()}

    def is_worth_reading(self, path: str) -> bool:
        return role(path) != "asset" and generated_kind(path) in (None, "generated")

    def read(self, paths: list[str], content: bytes) -> tuple[str, list[str]]:
        is_own = all(is_own_output(path, content) for path in paths)
        text = b"" if is_own or b"\0" in content else content
        declared = (name.encode().hex() + _DECLARED for name in declared_names(text))
        return " ".join(citations_in(text)), [*map(bytes.hex, identifiers_in(text)), *declared]


def readings_of(repo: Repository, records: Sequence[Record]) -> list[RecordReading]:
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

    file = repo.cache_dir / f"readings-{VERSION}-2.sqlite"
    with closing(Cache(file, _RECORDS, lambda db: None)) as cache:
        return cache.use(read)


def _digest(record: Record) -> str:
    content = f"{record.decision.path}\0{record.text}"
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def _read_record(record: Record) -> str:
    passages = passages_of(record.decision.path, record.text)
    return json.dumps([term_counts(record.text), mentions_of(passages)])
