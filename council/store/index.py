"""A disposable index of the entries, so that reading the log does not mean parsing all of it."""

import re
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from council.model.entry import Damage, Entry
from council.model.state import Header
from council.store.entries import DamagedEntry, read_entry
from council.store.scan import scan_entries
from council.version import VERSION

_TABLES = """
CREATE TABLE IF NOT EXISTS entries (path TEXT UNIQUE, stamp TEXT, header TEXT, problem TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    decision UNINDEXED, text, tokenize = 'porter unicode61 remove_diacritics 2');
"""


@dataclass(frozen=True)
class Indexed:
    headers: list[Header]
    damage: list[Damage]
    stamps: dict[str, str]  # by entry path
    matches: set[str]  # the decisions that hold every word of the query


def read_index(root: Path, records: str, cache_dir: Path, query: str = "") -> Indexed:
    stamps = scan_entries(root, records)
    if not stamps:
        return Indexed([], [], {}, set())
    file = cache_dir / f"log-{VERSION}.sqlite"
    try:
        cache_dir.mkdir(exist_ok=True)
        return _read(str(file), root, stamps, query)
    except (sqlite3.Error, OSError, ValueError) as error:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            with suppress(OSError):
                file.unlink()
        return _read(":memory:", root, stamps, query)


def _read(database: str, root: Path, stamps: dict[str, str], query: str) -> Indexed:
    with closing(sqlite3.connect(database, timeout=10)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
        rows = {
            row[0]: row for row in db.execute("SELECT path, stamp, header, problem FROM entries")
        }
        stale = [
            path
            for path in stamps.keys() | rows.keys()
            if path not in rows or rows[path][1] != stamps.get(path)
        ]
        with db:
            for path in stale:
                rows.pop(path, None)
                db.execute(
                    "DELETE FROM words WHERE rowid = (SELECT rowid FROM entries WHERE path = ?)",
                    [path],
                )
                db.execute("DELETE FROM entries WHERE path = ?", [path])
                if path in stamps:
                    rows[path] = _insert(db, root, path, stamps[path])
        matches = _matching(db, query)
    headers = f"[{','.join(row[2] for row in rows.values() if row[2])}]"
    damage = [Damage(path, problem) for path, _, _, problem in rows.values() if problem]
    damage.sort(key=lambda each: each.path)
    return Indexed(TypeAdapter(list[Header]).validate_json(headers), damage, stamps, matches)


def _insert(db: sqlite3.Connection, root: Path, path: str, stamp: str) -> tuple[str, str, str, str]:
    try:
        entry = read_entry(root, path, whole=False)
        row = (path, stamp, Header.of(entry).model_dump_json(exclude_defaults=True), "")
    except (DamagedEntry, ValueError) as error:
        entry, row = None, (path, stamp, "", str(error))
    rowid = db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row).lastrowid
    if entry:
        words = (rowid, entry.meta.decision, searchable_text(entry))
        db.execute("INSERT INTO words (rowid, decision, text) VALUES (?, ?, ?)", words)
    return row


def _matching(db: sqlite3.Connection, query: str) -> set[str]:
    """Words may be spread over a decision's entries. Quoting keeps them from being syntax."""
    found = [
        {
            row[0]
            for row in db.execute("SELECT decision FROM words WHERE text MATCH ?", [f'"{word}"*'])
        }
        for word in re.findall(r"\w+", query)
    ]
    return set.intersection(*found) if found else set()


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
