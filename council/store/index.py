"""A disposable index of the entries, so that reading the log does not mean parsing all of it."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from council.model.entry import DamagedEntry, Entry, UnreadableEntry
from council.model.scoreboard import Tally
from council.model.state import EntrySummary
from council.repo.cache import Cache, writing
from council.repo.repository import Repository
from council.store.entries import parse_entry, read_entry_files, scan_entries
from council.store.history import ScreenSummaries, content_key
from council.version import VERSION

T = TypeVar("T")

_FORMAT = 6

# Each table is brought up to date only when it is read, and most commands read only the first.
_Table = Literal["summaries", "details"]
_TABLES = """
CREATE TABLE IF NOT EXISTS summaries (path UNIQUE, stamp, problem, value, content_key);
CREATE TABLE IF NOT EXISTS details (path UNIQUE, stamp, problem, value, content_key);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    decision UNINDEXED, text, tokenize = 'porter unicode61 remove_diacritics 2')
"""


class _Row(NamedTuple):
    path: str
    stamp: str
    problem: str = ""  # why the entry cannot be read
    value: str = ""  # JSON
    content_key: str = ""


class EntryIndex:
    """Lists and searches the entries that are on disk when it is first asked."""

    def __init__(self, repo: Repository, records: str, screened: ScreenSummaries) -> None:
        """Summaries are `screened` before they are kept, so that later readings need not do it."""
        self._repo, self._records, self._screened = repo, records, screened

    @cached_property
    def stamps(self) -> dict[str, str]:
        """For each entry's path, a text that changes when its files do."""
        return scan_entries(self._repo.root, self._records)

    def summaries(self) -> tuple[dict[str, EntrySummary], list[UnreadableEntry]]:
        """Returns the summaries by content key, and the entries that cannot be read."""

        def read(db: sqlite3.Connection) -> tuple[dict[str, EntrySummary], list[UnreadableEntry]]:
            rows = sorted(self._rows(db, "summaries").values())
            parse = EntrySummary.model_validate_json
            summaries = {row.content_key: parse(row.value) for row in rows if row.value}
            damage = [UnreadableEntry(row.path, row.problem) for row in rows if row.problem]
            return summaries, damage

        return self._query(read) if self.stamps else ({}, [])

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
        file = self._repo.worktree_cache / f"log-{VERSION}-{_FORMAT}.sqlite"
        with closing(Cache(file, _TABLES, lambda db: None)) as cache:
            return cache.use(read)

    def _rows(self, db: sqlite3.Connection, table: _Table) -> dict[str, _Row]:
        """Brings the table up to date. Files are read before it is locked, so no run waits long."""
        rows = {row[0]: _Row(*row) for row in db.execute(f"SELECT * FROM {table}")}
        stale = {path for path, row in rows.items() if self.stamps.get(path) != row.stamp}
        stale |= self.stamps.keys() - rows.keys()
        if not stale:
            return rows
        fresh: dict[str, _Row] = {}
        entries = self._read(sorted(stale & self.stamps.keys()), fresh)
        words = {}
        if table == "summaries":  # defaults are written out, since filling them in is slow
            for summary in self._screened([*map(EntrySummary.of, entries)]):
                value = summary.model_dump_json(exclude_none=True)
                fresh[summary.path] = fresh[summary.path]._replace(value=value)
        else:
            for entry in entries:
                fresh[entry.path] = fresh[entry.path]._replace(value=_tally(entry))
                words[entry.path] = entry.meta.decision, searchable_text(entry)
        _replace_rows(db, table, stale, fresh, words)
        return {path: row for path, row in rows.items() if path not in stale} | fresh

    def _read(self, paths: list[str], rows: dict[str, _Row]) -> Iterator[Entry]:
        """Gives the entries that can be read, and adds a row without a value for every path."""
        for path in paths:
            try:
                files = read_entry_files(self._repo.root, path, whole=False)
                entry = parse_entry(path, files)
            except DamagedEntry as error:
                rows[path] = _Row(path, self.stamps[path], error.unreadable.problem)
                continue
            blobs = {name: self._repo.object_id("blob", files[name]) for name in files}
            rows[path] = _Row(path, self.stamps[path], content_key=content_key(path, blobs))
            yield entry


def _replace_rows(
    db: sqlite3.Connection,
    table: _Table,
    stale: set[str],
    fresh: dict[str, _Row],
    words: dict[str, tuple[str, str]],
) -> None:
    with writing(db):
        for path in stale:
            if table == "details":
                own = "SELECT rowid FROM details WHERE path = ?"
                db.execute(f"DELETE FROM words WHERE rowid = ({own})", [path])
            db.execute(f"DELETE FROM {table} WHERE path = ?", [path])
        for path, row in fresh.items():
            rowid = db.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", row).lastrowid
            if path in words:
                insert = "INSERT INTO words (rowid, decision, text) VALUES (?, ?, ?)"
                db.execute(insert, [rowid, *words[path]])


def _tally(entry: Entry) -> str:
    try:
        return json.dumps(Tally.of(entry)) if entry.synthesis and entry.meta.panel else ""
    except ValueError:  # its costs overflow, which must not stop a search or the other scores
        return ""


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
