"""A word index of the subject's files. It is keyed by blob, so all branches share it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from math import log

from council.evidence.context import EvidenceContext
from council.repo.cache import Cache, writing
from council.repo.objects import absent_blobs, blob_sizes, read_blobs
from council.source.kinds import generated_kind, role
from council.source.words import term_counts, whole_term

_FILE = "words-1.sqlite"
# Each term is stored once a file, followed by a digit for how often it occurs there.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, blob TEXT UNIQUE, length INT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'");
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)
"""
_OCCURRENCES = (1, 2.4, 5.5, 14, 40)  # typical of each digit
_DIGIT = "".join(digit * width for digit, width in zip("0123", (2, 2, 5, 15), strict=True))
LARGEST_FILE = 500_000
_LONGEST_AVERAGE_LINE = 400  # longer means minified or data
_TOO_COMMON = 4_000


class Corpus:
    """Searches the subject's files by word. Other blobs in the cache never affect a score."""

    def __init__(self, context: EvidenceContext) -> None:
        self._repo = repo = context.repo
        absent = absent_blobs(repo, context.subject.tree)
        self.paths = [
            path
            for path, file in context.files.items()
            if file.regular
            and not (role(path) == "asset" or generated_kind(path) or context.private(path))
        ]
        self._by_blob: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            if (blob := context.files[path].blob) not in absent:
                self._by_blob[blob].append(path)
        self._by_number: dict[int, list[str]] = {}
        self._lengths: dict[str, int] = {}
        self._postings: dict[str, list[list[str]]] = {}
        self._cache = Cache(repo.cache_dir / _FILE, _SCHEMA, self._fill)
        context.resources.callback(self._cache.close)
        self._cache.use(lambda db: None)

    def length(self, path: str) -> int:
        """A file's number of terms; 0 if it is binary, too large or not in this clone."""
        return self._lengths.get(path, 0)

    def files_with(self, term: str) -> list[str]:
        return [path for paths in self._by_frequency(term) for path in paths]

    def files_naming(self, name: str) -> list[str]:
        """The files that may hold an identifier: all of them, if it is one that is not indexed."""
        term = whole_term(name)
        return sorted(self.files_with(term) if term else self._lengths)

    def rarity(self, term: str) -> float:
        found = sum(map(len, self._by_frequency(term)))
        return log(1 + (len(self.paths) - found + 0.5) / (found + 0.5))

    def bm25(self, terms: Mapping[str, float], saturation: float = 1) -> dict[str, float]:
        """Scores files with BM25. With a larger `saturation`, a term's repeats count for longer."""
        scores: dict[str, float] = defaultdict(float)
        for term, weight in terms.items():
            postings, worth = self._by_frequency(term), weight * self.rarity(term)
            if sum(map(len, postings)) < _TOO_COMMON:
                for times, paths in zip(_OCCURRENCES, postings, strict=True):
                    for path in paths:
                        scores[path] += (
                            worth * times / (times + saturation * self._length_penalty[path])
                        )
        return scores

    def sharing(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Each term's weight, divided among the files that hold it."""
        scores: dict[str, float] = defaultdict(float)
        for term, weight in terms.items():
            if len(paths := self.files_with(term)) < _TOO_COMMON:
                for path in paths:
                    scores[path] += weight / len(paths)
        return scores

    @cached_property
    def _length_penalty(self) -> dict[str, float]:
        average = sum(self._lengths.values()) / len(self._lengths)
        return {path: 0.6 + 0.9 * length / average for path, length in self._lengths.items()}

    def _by_frequency(self, term: str) -> list[list[str]]:
        def read(db: sqlite3.Connection) -> list[list[str]]:
            query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
            found = (db.execute(query, [f'"{term}{digit}"']).fetchone()[0] for digit in "01234")
            live = (filter(None, map(self._by_number.get, json.loads(each))) for each in found)
            return [[path for paths in each for path in paths] for each in live]

        if term not in self._postings:
            self._postings[term] = self._cache.use(read)
        return self._postings[term]

    def _fill(self, db: sqlite3.Connection) -> None:
        if len(known := self._known(db)) < len(self._by_blob):
            with writing(db):
                done = {blob for _, blob, _ in self._known(db)}
                self._add(db, [blob for blob in self._by_blob if blob not in done])
            known = self._known(db)
        self._by_number = {number: self._by_blob[blob] for number, blob, _ in known}
        self._lengths = {path: n for _, blob, n in known if n for path in self._by_blob[blob]}

    def _known(self, db: sqlite3.Connection) -> list[tuple[int, str, int]]:
        query = "SELECT blobs.* FROM json_each(?) CROSS JOIN blobs ON blob = value"
        return db.execute(query, [json.dumps(list(self._by_blob))]).fetchall()

    def _add(self, db: sqlite3.Connection, blobs: list[str]) -> None:
        sizes = blob_sizes(self._repo, blobs)
        insert = "INSERT INTO blobs (blob, length) VALUES (?, ?)"
        db.executemany(insert, [(blob, 0) for blob, size in sizes.items() if size > LARGEST_FILE])
        small = [blob for blob, size in sizes.items() if size <= LARGEST_FILE]
        for blob, content in read_blobs(self._repo, small):
            lines = content.count(b"\n") + 1
            readable = b"\0" not in content and len(content) < _LONGEST_AVERAGE_LINE * lines
            counts = term_counts(content) if readable else {}
            number = db.execute(insert, [blob, sum(counts.values())]).lastrowid
            terms = " ".join([term + (_DIGIT[n] if n < 24 else "4") for term, n in counts.items()])
            db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", [number, terms])
