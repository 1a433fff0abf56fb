"""A disposable index of the entries, so that reading the log does not mean parsing all of it."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import TypeAdapter

from council.model.entry import Damage, Entry
from council.model.state import Header
from council.store.entries import DamagedEntry, read_entry
from council.store.scan import scan_entries
from council.version import VERSION

if TYPE_CHECKING:
    from council.model.scoreboard import Tally

T = TypeVar("T")

_TABLES = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (
    path TEXT UNIQUE, stamp TEXT, problem TEXT, header TEXT, tally TEXT);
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
            rows = db.execute("SELECT path, problem, header FROM entries ORDER BY path").fetchall()
            listed = f"[{','.join(header for _, _, header in rows if header)}]"
            damage = [Damage(path, problem) for path, problem, _ in rows if problem]
            return TypeAdapter(list[Header]).validate_json(listed), damage

        return self._query(read) if self.stamps else ([], [])

    def tallies(self) -> "dict[str, Tally]":
        """By entry path, for the entries that had a panel."""
        from council.model.scoreboard import Tally

        def read(db: sqlite3.Connection) -> dict[str, Tally]:
            rows = db.execute("SELECT path, tally FROM entries WHERE tally != ''")
            return {path: Tally.model_validate_json(tally) for path, tally in rows}

        return self._query(read)

    def matching(self, query: str) -> set[str]:
        """The decisions that hold every word, in any of their entries."""

        def read(db: sqlite3.Connection) -> set[str]:
            search = "SELECT decision FROM words WHERE text MATCH ?"
            found = [
                {decision for (decision,) in db.execute(search, [f'"{word}"*'])}
                for word in re.findall(r"\w+", query)  # quoted, so never search syntax
            ]
            return set.intersection(*found) if found else set()

        return self._query(read)

    def _query(self, read: Callable[[sqlite3.Connection], T]) -> T:
        try:
            self._file.parent.mkdir(exist_ok=True)
            return self._current(str(self._file), read)
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    self._file.unlink()
            return self._current(":memory:", read)

    def _current(self, database: str, read: Callable[[sqlite3.Connection], T]) -> T:
        with closing(sqlite3.connect(database, timeout=10)) as db, db:
            db.executescript(_TABLES)
            # One transaction, so that another run's update cannot come between check and read.
            db.execute("BEGIN")
            if self._stale(db):
                db.rollback()
                db.execute("BEGIN IMMEDIATE")
                for path in self._stale(db):
                    self._refresh(db, path)
            return read(db)

    def _stale(self, db: sqlite3.Connection) -> set[str]:
        known = db.execute("SELECT path, stamp FROM entries")
        return {path for path, _ in self.stamps.items() ^ set(known)}

    def _refresh(self, db: sqlite3.Connection, path: str) -> None:
        from council.model.scoreboard import Tally

        for (rowid,) in db.execute("SELECT rowid FROM entries WHERE path = ?", [path]).fetchall():
            db.execute("DELETE FROM words WHERE rowid = ?", [rowid])
            db.execute("DELETE FROM entries WHERE rowid = ?", [rowid])
        if path not in self.stamps:
            return
        insert = "INSERT INTO entries VALUES (?, ?, ?, ?, ?)"
        try:
            entry = read_entry(self._root, path, whole=False)
            header = Header.of(entry).model_dump_json(exclude_defaults=True)
            tally = (
                Tally.of(entry).model_dump_json() if entry.synthesis and entry.meta.panel else ""
            )
        except (DamagedEntry, ValueError) as error:
            db.execute(insert, [path, self.stamps[path], str(error), "", ""])
            return
        rowid = db.execute(insert, [path, self.stamps[path], "", header, tally]).lastrowid
        words = [rowid, entry.meta.decision, searchable_text(entry)]
        db.execute("INSERT INTO words (rowid, decision, text) VALUES (?, ?, ?)", words)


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
