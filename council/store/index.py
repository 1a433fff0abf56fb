"""A disposable index of the entries, so that reading the log does not mean parsing all of it."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from pydantic import TypeAdapter

from council.model.entry import Damage, Entry
from council.model.state import Header
from council.store.entries import DamagedEntry, read_entry
from council.store.scan import scan_entries
from council.version import VERSION

if TYPE_CHECKING:
    from council.model.scoreboard import Tally

T = TypeVar("T")

# Each table is brought up to date only when it is read, and most commands read only the first.
_Table = Literal["headers", "details"]
_TABLES = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS headers (path TEXT UNIQUE, stamp TEXT, problem TEXT, value TEXT);
CREATE TABLE IF NOT EXISTS details (path TEXT UNIQUE, stamp TEXT, problem TEXT, value TEXT);
CREATE INDEX IF NOT EXISTS header_stamps ON headers (path, stamp);
CREATE INDEX IF NOT EXISTS detail_stamps ON details (path, stamp);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    decision UNINDEXED, text, tokenize = 'porter unicode61 remove_diacritics 2');
"""


class Index:
    """The entries as they were on disk when this was made."""

    def __init__(self, root: Path, records: str, cache_dir: Path) -> None:
        self._root = root
        self._file = cache_dir / f"log-{VERSION}.sqlite"
        self.stamps = scan_entries(root, records)  # by entry path

    def headers(self) -> tuple[list[Header], list[Damage]]:
        def read(db: sqlite3.Connection) -> tuple[list[Header], list[Damage]]:
            rows = db.execute("SELECT path, problem, value FROM headers ORDER BY path").fetchall()
            listed = f"[{','.join(header for _, _, header in rows if header)}]"
            damage = [Damage(path, problem) for path, problem, _ in rows if problem]
            return TypeAdapter(list[Header]).validate_json(listed), damage

        return self._query("headers", read) if self.stamps else ([], [])

    def tallies(self) -> "dict[str, Tally]":
        """By entry path, for the entries that had a panel."""
        from council.model.scoreboard import Tally

        def read(db: sqlite3.Connection) -> dict[str, Tally]:
            rows = db.execute("SELECT path, value FROM details WHERE value != ''")
            return {path: Tally.model_validate_json(tally) for path, tally in rows}

        return self._query("details", read)

    def matching(self, query: str) -> set[str]:
        """The decisions that hold every word, in any of their entries."""

        def read(db: sqlite3.Connection) -> set[str]:
            search = "SELECT decision FROM words WHERE text MATCH ?"
            found = [
                {decision for (decision,) in db.execute(search, [f'"{word}"*'])}
                for word in re.findall(r"\w+", query)  # quoted, so never search syntax
            ]
            return set.intersection(*found) if found else set()

        return self._query("details", read)

    def _query(self, table: _Table, read: Callable[[sqlite3.Connection], T]) -> T:
        try:
            self._file.parent.mkdir(exist_ok=True)
            return self._current(str(self._file), table, read)
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    self._file.unlink()
            return self._current(":memory:", table, read)

    def _current(self, database: str, table: _Table, read: Callable[[sqlite3.Connection], T]) -> T:
        with closing(sqlite3.connect(database, timeout=10)) as db, db:
            db.executescript(_TABLES)
            # One transaction, so that another run's update cannot come between check and read.
            db.execute("BEGIN")
            if self._stale(db, table):
                db.rollback()
                db.execute("BEGIN IMMEDIATE")
                for path in sorted(self._stale(db, table)):
                    self._refresh(db, table, path)
            return read(db)

    def _stale(self, db: sqlite3.Connection, table: _Table) -> set[str]:
        known = dict(db.execute(f"SELECT path, stamp FROM {table}"))
        return (
            set() if known == self.stamps else {p for p, _ in self.stamps.items() ^ known.items()}
        )

    def _refresh(self, db: sqlite3.Connection, table: _Table, path: str) -> None:
        if table == "details":
            row = "SELECT rowid FROM details WHERE path = ?"
            db.execute(f"DELETE FROM words WHERE rowid = ({row})", [path])
        db.execute(f"DELETE FROM {table} WHERE path = ?", [path])
        if path not in self.stamps:
            return
        insert = f"INSERT INTO {table} VALUES (?, ?, ?, ?)"
        try:
            entry = read_entry(self._root, path, whole=False)
            value = _header(entry) if table == "headers" else _tally(entry)
        except (DamagedEntry, ValueError) as error:
            db.execute(insert, [path, self.stamps[path], str(error), ""])
            return
        rowid = db.execute(insert, [path, self.stamps[path], "", value]).lastrowid
        if table == "details":
            words = [rowid, entry.meta.decision, searchable_text(entry)]
            db.execute("INSERT INTO words (rowid, decision, text) VALUES (?, ?, ?)", words)


def _header(entry: Entry) -> str:
    return Header.of(entry).model_dump_json(exclude_none=True)  # filling in defaults is slow


def _tally(entry: Entry) -> str:
    from council.model.scoreboard import Tally

    return Tally.of(entry).model_dump_json() if entry.synthesis and entry.meta.panel else ""


def searchable_text(entry: Entry) -> str:
    meta = entry.meta
    texts = [meta.id, meta.title, meta.question, meta.text, *meta.paths, *meta.options]
    texts += [item.excerpt or "" for item in meta.evidence if item.kind == "note"]
    if said := entry.synthesis:
        texts += [said.title, said.verdict, said.recommendation, said.next_step]
        texts += [*said.consensus, *said.divergence, *said.risks]
        texts += [each.text for each in said.assumptions]
        texts += [f"{each.name} {each.pros} {each.cons}" for each in said.options]
        texts += [f"{each.title} {each.detail}" for each in said.findings]
        texts += [each.recommendation for each in said.dissent]
    return "\n".join(filter(None, texts))
