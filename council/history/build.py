"""Adds commits to the index. It only grows: a commit never changes, so no row goes stale."""

import json
import sqlite3
from functools import partial
from pathlib import Path

from council.history import messages
from council.model.base import digest
from council.model.events import Emit
from council.repo.ancestry import (
    LoggedCommit,
    read_ancestry,
    read_damaged_ancestry,
    read_edited_lines,
)
from council.repo.cache import writing
from council.repo.gaps import history_ends, shallow_ends, skipping_unreadable_history
from council.repo.repository import Repository
from council.source.words import terms

_FORMAT = 4
SCHEMA = """
CREATE TABLE IF NOT EXISTS commits (
    id INTEGER PRIMARY KEY, sha TEXT UNIQUE, clock INT, time INT, reverts TEXT, subject TEXT,
    paths TEXT, body TEXT);
CREATE INDEX IF NOT EXISTS by_clock ON commits (clock);
CREATE TABLE IF NOT EXISTS irregular_parents (id INTEGER PRIMARY KEY, parents TEXT);
CREATE TABLE IF NOT EXISTS tips (id INTEGER PRIMARY KEY, sha TEXT);
CREATE TABLE IF NOT EXISTS edits (
    path TEXT, id INT, status TEXT, other TEXT, before BLOB, after BLOB,
    PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS departures ON edits (other) WHERE status = '>';
CREATE TABLE IF NOT EXISTS submodules (id BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS reverts (id INTEGER PRIMARY KEY, lines TEXT);
CREATE TABLE IF NOT EXISTS definitions (
    name TEXT, id INT, added INT, path TEXT, PRIMARY KEY (name, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS definitions_read (id INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE IF NOT EXISTS message_terms USING fts5(
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'")
"""
MOVED_AWAY = ">"  # the status of a rename's old path
REVERT_LINES = 400  # kept of each file that a revert touched
_LONGEST_LINE = 2_000
_LONGEST_BODY = 20_000
_SEARCHED_BODY = 240
_TIPS = 200


def index_file(repo: Repository, records: str) -> Path:
    """Deepening a shallow clone gives old commits new parents, so it starts a new index."""
    ends = sorted(history_ends(repo))
    stamp = digest(_FORMAT, records, ends, repo.partial)
    return repo.cache_dir / f"history-{stamp[:12]}.sqlite"


def number_of(db: sqlite3.Connection, sha: str) -> int | None:
    row = db.execute("SELECT id FROM commits WHERE sha = ?", [sha]).fetchone()
    return row[0] if row else None


def extend(
    db: sqlite3.Connection, repo: Repository, tip: str, records: str, damaged: bool, emit: Emit
) -> None:
    """Fails on history that git cannot read, unless told that it is `damaged`."""
    if number_of(db, tip):
        return
    with writing(db):
        if number_of(db, tip):  # another run added it while this one waited
            return
        known = db.execute("SELECT sha FROM tips ORDER BY id DESC LIMIT ?", [_TIPS]).fetchall()
        writer = _Writer(db, repo, records)
        indexed = filter(None, [*(sha for (sha,) in known), repo.unread_history])
        read = read_damaged_ancestry if damaged else partial(read_ancestry, emit=emit)
        for commit in read(repo, tip, indexed, records):
            writer.add(commit)
        reverts = [] if repo.partial else list(writer.reverts)
        if damaged:
            for sha in reverts:
                with skipping_unreadable_history(repo):
                    writer.add_reverted_lines([sha])
        elif reverts:
            writer.add_reverted_lines(reverts)
        db.execute("INSERT OR IGNORE INTO tips SELECT id, sha FROM commits WHERE sha = ?", [tip])


class _Writer:
    def __init__(self, db: sqlite3.Connection, repo: Repository, records: str) -> None:
        self._db, self._repo, self._records = db, repo, records
        self._boundary = shallow_ends(repo)
        self._last = db.execute("SELECT max(id) FROM commits").fetchone()[0] or 0
        self._fresh = not self._last
        self._added: dict[str, tuple[int, int]] = {}
        self.reverts: dict[str, tuple[int, list[str]]] = {}

    def add(self, commit: LoggedCommit) -> None:
        if not self._fresh and self._find(commit.sha):
            return
        self._last = number = self._last + 1
        parents = [found for found in map(self._find, commit.parents) if found]
        # The time, corrected so that children follow parents: an order no cache state affects.
        clock = max([commit.time, *(clock + 1 for _, clock in parents)])
        self._added[commit.sha] = number, clock
        if (numbers := [parent for parent, _ in parents]) != [number - 1]:
            self._insert("irregular_parents", number, json.dumps(numbers))
        # Where a shallow clone ends, a commit seems to add every file.
        paths = [] if commit.sha in self._boundary else self._add_edits(number, commit)
        subject, body = messages.split(commit.message[:_LONGEST_BODY])
        reverts = messages.reverted(subject, body)
        row = (number, commit.sha, clock, commit.time, reverts, subject, "\0".join(paths), body)
        self._insert("commits", *row)
        if paths:
            words = " ".join(terms(f"{subject} {body[:_SEARCHED_BODY]}"))
            self._insert("message_terms (rowid, terms)", number, words)
            if reverts is not None:
                self.reverts[commit.sha] = number, [edit.path for edit in commit.edits]

    def add_reverted_lines(self, shas: list[str]) -> None:
        for sha, files in read_edited_lines(self._repo, shas, REVERT_LINES, self._records):
            number, paths = self.reverts[sha]
            lines = {
                path: [line for line in edited if len(line) <= _LONGEST_LINE]
                for path, edited in zip(paths, files, strict=False)
            }
            self._insert("reverts", number, json.dumps(lines))

    def _add_edits(self, number: int, commit: LoggedCommit) -> list[str]:
        for status, path, old_path, before, after, submodule in commit.edits:
            old, new = bytes.fromhex(before or ""), bytes.fromhex(after or "")
            self._insert("edits", path, number, status, old_path or "", old, new)
            if submodule:
                self._insert("submodules", old)
                self._insert("submodules", new)
            if old_path:
                self._insert("edits", old_path, number, MOVED_AWAY, path, old, b"")
        return [edit.path for edit in commit.edits]

    def _insert(self, table: str, *values: object) -> None:
        slots = ",".join("?" * len(values))
        self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({slots})", values)

    def _find(self, sha: str) -> tuple[int, int] | None:
        query = "SELECT id, clock FROM commits WHERE sha = ?"
        return self._added.get(sha) or self._db.execute(query, [sha]).fetchone()
