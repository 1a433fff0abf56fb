"""Questions about the past, answered from the index as of one commit."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cache, cached_property
from heapq import nlargest
from itertools import compress, islice
from math import log
from typing import Any, TypeVar

from council.history import build
from council.history.commits import DefinitionChange, Fate, PastCommit, Touch
from council.history.definitions import read_definitions
from council.history.graph import CommitGraph
from council.model.events import Emit, ignore
from council.model.globs import is_glob, matches, normal, stem
from council.repo.cache import Cache
from council.repo.gaps import history_gap, is_whole_after
from council.repo.repository import GitError, Repository
from council.repo.source_tree import SourceTree

T = TypeVar("T")

_COMMIT = "clock, sha, time, subject, reverts, paths"
_NEWEST_FIRST = "ORDER BY clock DESC, sha DESC"
_LAST_CHARACTER = "\U0010ffff"
_RARE_AMONG = 5_000  # rarity is measured against a constant, so that a new commit shifts no score
_TOO_COMMON = 20_000


def rarity(commits: int) -> float:
    """The weight of a term that this many messages have."""
    return log(1 + _RARE_AMONG / (commits + 1))


class History(AbstractContextManager["History"]):
    """The commits behind `tip` (a full hash, or None before the first commit), newest first.

    Merges, and anything in the `records` folder, touch no path. Use it with `with`.
    """

    def __init__(self, repo: Repository, tip: str | None, records: str) -> None:
        self._repo, self._tip, self._records = repo, tip, records
        self._cache = Cache(build.index_file(repo, records), build.SCHEMA, self._fill)
        self._damaged = False
        self._emit: Emit = ignore
        self._graph = CommitGraph({}, 0)
        # The same files are asked about again and again.
        self.touches = cache(self._touches)
        self.lineage = cache(self._lineage)
        self.paths_matching = cache(self._paths_matching)

    def __exit__(self, *exception: object) -> None:
        self._cache.close()

    def prepare(self, emit: Emit = ignore) -> None:
        """Brings the index up to date now, rather than at the first question."""
        self._emit = emit
        self._use(lambda db: None)

    @property
    def complete(self) -> bool:
        """If False, what is found is true, but there may be commits or edits that are not."""
        self.prepare()
        gap = history_gap(self._repo)
        return not (gap and gap.hides_commits)

    def knows_all_after(self, start: str | None) -> bool:
        """Whether every commit since this one is indexed with its edits, whatever is older."""
        if not (start and self._tip and self.commit(start)):
            return False
        return is_whole_after(self._repo, start, self._tip)

    def is_submodule(self, blob: str) -> bool:
        """Whether a touch's id names a commit of another repository, and so has no content."""
        query = "SELECT 1 FROM submodules WHERE id = ?"
        return bool(self._use(lambda db: db.execute(query, [bytes.fromhex(blob)]).fetchone()))

    def touching(
        self, patterns: Iterable[str], since: datetime | None = None, after: str | None = None
    ) -> list[PastCommit]:
        """The commits to these files, folders or globs, under earlier and later names too.

        `since` keeps those committed later; `after` (a full hash) those in `after..tip`. An
        `after` that this clone lacks is ignored, so give `since` as well if it may be gone.
        """
        paths = {path for pattern in patterns for path in self.paths_matching(pattern)}
        paths |= {self.fate(path).path or path for path in paths}
        commits = {touch.commit for path in paths for touch in self.lineage(path)}
        if after and commits and (later := self._after(after, list(commits))) is not None:
            return sorted(later, reverse=True)
        start = since.timestamp() if since else -1
        return sorted((commit for commit in commits if commit.time > start), reverse=True)

    def _lineage(self, path: str) -> list[Touch]:
        """Everything done to a file, under this name and those it had before."""
        found, followed = list(self.touches(path)), set()
        for arrival in found:  # grows as earlier names are found
            if arrival.status == "R" and arrival not in followed:
                followed.add(arrival)
                found += self._before_rename(arrival)
        return sorted({touch for touch in found if touch.status != build.MOVED_AWAY}, reverse=True)

    def names_of(self, blobs: Iterable[str]) -> list[tuple[str, str]]:
        """Each path at which one of these blobs has been, with that blob."""
        added = "SELECT id, path, lower(hex(after)) AS blob FROM edits"
        replaced = "SELECT id, path, lower(hex(before)) FROM edits WHERE status != 'R'"
        wanted = "blob IN (SELECT value FROM json_each(?))"
        query = f"SELECT * FROM ({added} UNION ALL {replaced}) WHERE {wanted}"
        return [(path, blob) for _, path, blob in self._rows(query, json.dumps([*blobs]))]

    def former_names(self, path: str) -> list[str]:
        return list(dict.fromkeys(each.other for each in self.lineage(path) if each.status == "R"))

    def fate(self, path: str) -> Fate:
        last: PastCommit | None = None
        while path not in self._present:
            ends = (each for each in self.touches(path) if each.status in ("D", build.MOVED_AWAY))
            end = next((each for each in ends if not last or each.commit > last), None)
            if not end or end.status == "D":
                return Fate(None, end.commit if end else None)
            path, last = end.other, end.commit
        return Fate(path, last)

    def commit(self, sha: str) -> PastCommit | None:
        """By a full or short hash; None unless it is behind the tip."""
        query = f"SELECT id, {_COMMIT} FROM commits WHERE sha >= ?1 AND sha < ?1 || 'g'"
        rows = self._rows(query, sha) if sha else []
        return PastCommit(*rows[0][1:]) if len(rows) == 1 else None

    def body(self, commit: PastCommit) -> str:
        return str(self._rows("SELECT id, body FROM commits WHERE sha = ?", commit.sha)[0][1])

    def _touches(self, path: str) -> list[Touch]:
        """Everything done under exactly this name."""
        columns = f"id, status, other, before, after, {_COMMIT}"
        query = f"SELECT {columns} FROM edits JOIN commits USING (id) WHERE path = ?"
        touches = [
            Touch(PastCommit(*commit), path, status, other, before.hex(), after.hex())
            for _, status, other, before, after, *commit in self._rows(query, path)
        ]
        return sorted(touches, reverse=True)

    def _paths_matching(self, pattern: str) -> list[str]:
        """Every path, present or past, that a file, folder or glob names."""
        plain = normal(pattern)
        start = stem(plain)
        query = "SELECT DISTINCT path FROM edits WHERE path BETWEEN ? AND ?"
        ends = [start, start + (_LAST_CHARACTER if is_glob(plain) or not start else "0")]
        rows = self._use(lambda db: db.execute(query, ends).fetchall())
        return [path for (path,) in rows if matches(pattern, path)]

    def recent(self, count: int) -> list[PastCommit]:
        """The newest commits that touched a file."""
        query = f"SELECT id, {_COMMIT} FROM commits WHERE paths != '' {_NEWEST_FIRST}"
        rows = self._use(lambda db: list(islice(self._reachable(db.execute(query)), count)))
        return [PastCommit(*commit) for _, *commit in rows]

    def search_messages(self, terms: Iterable[str], count: int) -> list[tuple[PastCommit, float]]:
        """The commits whose messages best match the terms, each with its share of their weight.

        FTS5's own ranking would count commits on other branches, and so depend on the cache's past.
        """
        scores: dict[int, float] = defaultdict(float)
        total = 0.0
        for numbers in map(self._with_term, sorted(set(terms))):
            weight = rarity(len(numbers))
            total += weight if numbers else weight / 3
            for number in numbers if len(numbers) < _TOO_COMMON else ():
                scores[number] += weight
        least = min(nlargest(count, scores.values()), default=0)
        best = [number for number, score in scores.items() if score >= least]
        found = [(commit, scores[n] / total) for n, commit in self._numbered(best, len(best))]
        return sorted(found, key=lambda each: -each[1])[:count]

    def commits_with_term(self, term: str, count: int) -> tuple[int, list[PastCommit]]:
        """How many commits have the term in their message, and the newest, unless it is common."""
        numbers = self._with_term(term)
        newest = self._numbered(numbers, count) if len(numbers) < _RARE_AMONG else []
        return len(numbers), [commit for _, commit in newest]

    def containing(self, texts: Iterable[str]) -> list[tuple[PastCommit, str]]:
        """The commits, with their bodies, whose messages hold any of the texts in any case."""
        patterns = [f"%{text}%" for text in texts]
        tests = " OR ".join(
            f"subject LIKE ?{n} OR body LIKE ?{n}" for n, _ in enumerate(patterns, 1)
        )
        rows = self._rows(f"SELECT id, body, {_COMMIT} FROM commits WHERE {tests}", *patterns)
        return sorted(((PastCommit(*commit), body) for _, body, *commit in rows), reverse=True)

    def definition_changes(
        self, names: Iterable[str], since: int, emit: Emit
    ) -> dict[str, list[DefinitionChange]]:
        """For each name, oldest first, from the clock `since` on. A partial clone has none, as
        reading old files would fetch them one by one."""
        if self._repo.partial:
            return {}
        unread = "SELECT id FROM commits WHERE clock >= ? AND id NOT IN definitions_read"
        if numbers := [number for (number,) in self._rows(unread, since)]:
            self._use(lambda db: read_definitions(db, self._repo, numbers, emit))
        tables = "json_each(?) CROSS JOIN definitions ON name = value CROSS JOIN commits"
        query = f"SELECT commits.id, name, added, definitions.path, {_COMMIT} FROM {tables}"
        query += " ON commits.id = definitions.id WHERE clock >= ? ORDER BY clock, sha"
        found: dict[str, list[DefinitionChange]] = {}
        for _, name, added, path, *commit in self._rows(query, json.dumps(list(names)), since):
            change = DefinitionChange(PastCommit(*commit), bool(added), path)
            found.setdefault(name, []).append(change)
        return found

    @cached_property
    def clock(self) -> int:
        """The tip's."""
        tip = self.commit(self._tip or "")
        return tip.clock if tip else 0

    @cached_property
    def every_path(self) -> list[str]:
        """Each name that a file has had."""
        return [
            path for _, path in self._rows("SELECT id, path FROM edits WHERE status IN ('A', 'R')")
        ]

    def reverted_lines(self) -> Iterator[tuple[PastCommit, dict[str, list[str]]]]:
        """Each revert, with the lines it added (+) and removed (-) in each file."""
        query = f"SELECT id, lines, {_COMMIT} FROM reverts CROSS JOIN commits USING (id)"
        for _, lines, *commit in self._rows(query):
            yield PastCommit(*commit), json.loads(lines)

    @cached_property
    def renames(self) -> dict[str, str]:
        """The last name of every path that was ever renamed, in one query."""
        tables = "edits INDEXED BY departures CROSS JOIN commits USING (id)"
        rows = self._rows(f"SELECT id, clock, sha, path, other FROM {tables} WHERE status = '>'")
        last: dict[str, str] = {}
        for *_, old, new in sorted((row[1:] for row in rows), reverse=True):
            last.setdefault(old, last.get(new, new))
        return last

    @cached_property
    def _present(self) -> Container[str]:
        return SourceTree(self._repo, self._tip, self._records).files if self._tip else ()

    def _with_term(self, term: str) -> list[int]:
        query = "SELECT rowid FROM message_terms WHERE message_terms MATCH ?"
        return [number for (number,) in self._rows(query, f'"{term}"')]

    def _numbered(self, numbers: Iterable[int], most: int) -> list[tuple[int, PastCommit]]:
        """The newest of the commits with these numbers."""
        query = f"SELECT id, {_COMMIT} FROM commits WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._rows(f"{query} {_NEWEST_FIRST} LIMIT ?", json.dumps([*numbers]), most)
        return [(number, PastCommit(*commit)) for number, *commit in rows]

    def _before_rename(self, arrival: Touch) -> list[Touch]:
        """The old name's past. It ends when another file takes the name, not at the rename:
        a branch can go on editing the old name until it is merged."""
        touches = self.touches(arrival.other)
        reuses = [each for each in touches if each.status in "AR" and each.commit > arrival.commit]
        return [each for each in touches if not reuses or each.commit < reuses[-1].commit]

    def _after(self, sha: str, commits: list[PastCommit]) -> list[PastCommit] | None:
        def read(db: sqlite3.Connection) -> list[PastCommit] | None:
            start = build.number_of(db, sha)
            if not start and self._repo.resolve(sha) == sha:
                build.extend(db, self._repo, sha, self._records, self._damaged, ignore)
                self._fill(db)
                start = build.number_of(db, sha)
            if not start:
                return None
            query = "SELECT commits.id FROM json_each(?) CROSS JOIN commits ON sha = value"
            rows = db.execute(query, [json.dumps([commit.sha for commit in commits])])
            return list(compress(commits, self._graph.after(start, [row[0] for row in rows])))

        return self._use(read)

    def _use(self, read: Callable[[sqlite3.Connection], T]) -> T:
        """Damaged history is indexed in memory, so that no gap outlasts its repair."""
        try:
            return self._cache.use(read)
        except GitError:
            if self._damaged:
                raise
        self._damaged = self._repo.damage_seen = True
        self._cache.close()
        self._cache = Cache(None, build.SCHEMA, self._fill)
        return self._cache.use(read)

    def _fill(self, db: sqlite3.Connection) -> None:
        if self._tip:
            build.extend(db, self._repo, self._tip, self._records, self._damaged, self._emit)
            query = "SELECT json_group_array(json_array(id, json(parents))) FROM irregular_parents"
            irregular = dict(json.loads(db.execute(query).fetchone()[0]))
            self._graph = CommitGraph(irregular, build.number_of(db, self._tip) or 0)

    def _rows(self, query: str, *values: object) -> list[Any]:
        """The rows whose first column numbers a commit behind the tip."""
        return self._use(lambda db: list(self._reachable(db.execute(query, values))))

    def _reachable(self, rows: Iterable[Any]) -> Iterator[Any]:
        flags = self._graph.reachable
        return (row for row in rows if row[0] < len(flags) and flags[row[0]])
