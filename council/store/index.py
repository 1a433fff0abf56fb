"""A disposable index of the entries, so that reading the log does not mean parsing all of it."""

import json
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from council.model.entry import DamagedEntry, Entry, UnreadableEntry
from council.model.scoreboard import Tally
from council.model.state import EntrySummary
from council.repo.cache import Cache, writing
from council.store.entries import read_entry
from council.store.scan import scan_entries
from council.version import VERSION

T = TypeVar("T")

_FORMAT = 4

# Each table is brought up to date only when it is read, and most commands read only the first.
_Table = Literal["headers", "details"]
_TABLES = """
CREATE TABLE IF NOT EXISTS headers (path TEXT UNIQUE, stamp TEXT, problem TEXT, value TEXT);
CREATE TABLE IF NOT EXISTS details (path TEXT UNIQUE, stamp TEXT, problem TEXT, value TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    decision UNINDEXED, text, tokenize = 'porter unicode61 remove_diacritics 2')
"""


class _Row(NamedTuple):
    path: str
    stamp: str
    problem: str  # why the entry cannot be read
    value: str  # JSON


class EntryIndex:
    """Lists and searches the entries that were on disk when this object was made."""

    def __init__(
        self,
        root: Path,
        records: str,
        cache_dir: Path,
        screened: Callable[[EntrySummary], EntrySummary],
    ) -> None:
        """Each header is `screened` before it is kept, so that later readings need not do it."""
        self._root = root
        self._screened = screened
        self._file = cache_dir / f"log-{VERSION}-{_FORMAT}.sqlite"
        self.stamps = scan_entries(root, records)  # by entry path

    def headers(self) -> tuple[list[EntrySummary], list[UnreadableEntry]]:
        def read(db: sqlite3.Connection) -> tuple[list[EntrySummary], list[UnreadableEntry]]:
            rows = sorted(self._rows(db, "headers").values())
            damage = [UnreadableEntry(row.path, row.problem) for row in rows if row.problem]
            return [
                EntrySummary.model_validate_json(row.value) for row in rows if row.value
            ], damage

        return self._query(read) if self.stamps else ([], [])

    def tallies(self) -> dict[str, Tally]:
        """Returns the votes and costs of each entry that had a panel, keyed by its path."""

        def read(db: sqlite3.Connection) -> dict[str, Tally]:
            rows = [row for row in self._rows(db, "details").values() if row.value]
            return {row.path: Tally.from_json(json.loads(row.value)) for row in rows}

        return self._query(read)

    def matching(self, query: str) -> set[str]:
        """Finds the decisions that hold every word of the query, in any of their entries."""

        def read(db: sqlite3.Connection) -> set[str]:
            self._rows(db, "details")
            search = "SELECT decision FROM words WHERE text MATCH ?"
            found = [
                {decision for (decision,) in db.execute(search, [f'"{word}"*'])}
                for word in re.findall(r"\w+", query)  # quoted, so never search syntax
            ]
            return set.intersection(*found) if found else set()

        return self._query(read)

    def _query(self, read: Callable[[sqlite3.Connection], T]) -> T:
        with closing(Cache(self._file, _TABLES, lambda db: None)) as cache:
            return cache.use(read)

    def _rows(self, db: sqlite3.Connection, table: _Table) -> dict[str, _Row]:
        """Brings the table up to date. Files are read before it is locked, so no run waits long."""
        rows = {row[0]: _Row(*row) for row in db.execute(f"SELECT * FROM {table}")}
        stale = {path for path, row in rows.items() if self.stamps.get(path) != row.stamp}
        stale |= self.stamps.keys() - rows.keys()
        fresh = {path: self._read(table, path) for path in sorted(stale) if path in self.stamps}
        if not stale:
            return rows
        with writing(db):
            for path in stale:
                rows.pop(path, None)
                if table == "details":
                    own = "SELECT rowid FROM details WHERE path = ?"
                    db.execute(f"DELETE FROM words WHERE rowid = ({own})", [path])
                db.execute(f"DELETE FROM {table} WHERE path = ?", [path])
            for path, (row, words) in fresh.items():
                rows[path] = row
                rowid = db.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", row).lastrowid
                if words:
                    insert = "INSERT INTO words (rowid, decision, text) VALUES (?, ?, ?)"
                    db.execute(insert, [rowid, *words])
        return rows

    def _read(self, table: _Table, path: str) -> tuple[_Row, tuple[str, str] | None]:
        """Reads an entry into a row. For `details`, it also gives the decision's id and text."""
        row = _Row(path, self.stamps[path], "", "")
        try:
            entry = read_entry(self._root, path, whole=False)
            if table == "headers":  # defaults are written out, since filling them in is slow
                header = self._screened(EntrySummary.of(entry))
                return row._replace(value=header.model_dump_json(exclude_none=True)), None
            return row._replace(value=_tally(entry)), (entry.meta.decision, searchable_text(entry))
        except DamagedEntry as error:
            return row._replace(problem=error.unreadable.problem), None
        except ValueError as error:
            return row._replace(problem=str(error)), None


def _tally(entry: Entry) -> str:
    return json.dumps(Tally.of(entry)) if entry.synthesis and entry.meta.panel else ""


def searchable_text(entry: Entry) -> str:
    meta = entry.meta
    texts = [meta.id, meta.title, meta.question, meta.text, *meta.paths, *meta.options]
    texts += [item.excerpt or "" for item in meta.evidence if item.kind == "note"]
    if synthesis := entry.synthesis:
        texts += [synthesis.title, synthesis.verdict, synthesis.recommendation, synthesis.next_step]
        texts += [*synthesis.consensus, *synthesis.divergence, *synthesis.risks]
        texts += [each.text for each in synthesis.assumptions]
        texts += [f"{each.name} {each.pros} {each.cons}" for each in synthesis.options]
        texts += [f"{each.title} {each.detail}" for each in synthesis.findings]
        texts += [each.recommendation for each in synthesis.dissent]
    return "\n".join(filter(None, texts))
