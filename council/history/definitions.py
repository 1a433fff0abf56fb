"""Indexes the commits that added or removed the definition of each name."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from council.model.events import Emit, Transfer
from council.repo.cache import writing
from council.repo.objects import read_blob_sequence
from council.repo.repository import Repository
from council.source.identifiers import declared_names
from council.source.kinds import generated_kind, role

_LARGEST_FILE = 1_000_000
_QUICK = 1_000  # edits that are read without a report of progress
_EVERY = 200  # edits between two reports of progress


def read_definitions(
    db: sqlite3.Connection, repo: Repository, commits: list[int], emit: Emit
) -> None:
    """Adds these commits to the `definitions` table. Moving a definition changes nothing."""
    wanted = set(commits)
    # In order of path, git has each version's neighbour at hand to unpack it from.
    query = "SELECT id, path, before, after FROM edits WHERE status != '>' AND before != after"
    edits = [
        row
        for row in db.execute(f"{query} ORDER BY path, id DESC")
        if row[0] in wanted and role(row[1]) in ("source", "test") and not generated_kind(row[1])
    ]
    versions = _lines(repo, [blob.hex() for row in edits for blob in (row[3], row[2])])
    changes: dict[tuple[str, int], dict[bool, str]] = defaultdict(dict)
    for done, (number, path, _, _) in enumerate(edits):
        if done % _EVERY == 0 and len(edits) > _QUICK:
            emit(Transfer("Reading the code's history", done, len(edits)))
        after, before = next(versions), next(versions)
        if after is None or before is None:
            continue
        for added, lines in ((True, after - before), (False, before - after)):
            for name in declared_names(b"\n".join(lines)):
                changes[name, number].setdefault(added, path)
    rows = [(*key, *paths.popitem()) for key, paths in changes.items() if len(paths) == 1]
    with writing(db):
        db.executemany("INSERT OR REPLACE INTO definitions VALUES (?, ?, ?, ?)", sorted(rows))
        db.executemany("INSERT OR IGNORE INTO definitions_read VALUES (?)", zip(commits))


def _lines(repo: Repository, blobs: list[str]) -> Iterator[set[bytes] | None]:
    """Yields the lines of each blob in turn, or None for one that is missing or too large.

    One edit's result is usually the next one's start, so a repeated blob is read once.
    """
    repeats = [(blob, len(list(copies))) for blob, copies in groupby(blobs)]
    contents = read_blob_sequence(repo, [blob for blob, _ in repeats if blob])
    for blob, times in repeats:
        content = next(contents) if blob else b""
        if content is None or len(content) > _LARGEST_FILE:
            yield from [None] * times
        else:
            yield from [set(content.split(b"\n"))] * times
