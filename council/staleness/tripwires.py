"""Checks tripwires against a tree. Churn needs history, and is checked with the aftermath."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from council.model.base import digest
from council.model.due import DueReason
from council.model.globs import PathSet, matches
from council.model.synthesis import Assumption, Tripwire
from council.model.text import clip
from council.repo import memo
from council.repo.objects import MissingBlob, TreeFile, find_files, read_blobs
from council.repo.repository import GitError, Repository, excluding

Place = tuple[str, int]
_MEMO = "tripwires"
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Trip:
    """A tripped wire, and where, if what tripped it has a place."""

    path: str | None = None
    line: int | None = None


def well_formed(wire: Tripwire) -> bool:
    if wire.kind == "date":
        try:
            return bool(date.fromisoformat(wire.value))
        except ValueError:
            return False
    if wire.kind == "churn":
        return bool(wire.glob) and wire.value.isdecimal() and 0 < len(wire.value.lstrip("0")) < 9
    if wire.kind.startswith("text"):
        return 0 < len(wire.value.strip()) <= _LONGEST_TEXT and "\n" not in wire.value
    return bool(wire.glob)


def wire_reason(assumption: Assumption, wire: Tripwire, where: str = "") -> DueReason:
    happened = wire.description + (f", {where}" if where not in ("", f"at {wire.glob}") else "")
    assumed = clip(assumption.text, 160)
    text = f'{happened[:1].upper()}{happened[1:]}. The decision assumed: "{assumed}"'
    return DueReason("tripwire", f"tripwire:{digest(wire.kind, wire.glob, wire.value)[:12]}", text)


class SourceTree:
    """The files of one tree, less the records, which quote the very text that wires look for."""

    def __init__(self, repo: Repository, tree: str, records: str) -> None:
        self.repo = repo
        self._tree = tree
        self.records = records
        self._places: dict[tuple[str, str], Place | None] = {}

    @cached_property
    def files(self) -> Mapping[str, TreeFile]:
        return find_files(self.repo, self._tree, excluding(self.records))

    @cached_property
    def paths(self) -> PathSet:
        return PathSet(self.files)

    def fingerprint(self, pattern: str) -> str:
        """Changes whenever the content under the pattern does; empty if there is none."""
        found = self.paths.matching(pattern)
        if found == [pattern]:
            return self.files[pattern].blob
        return digest([(path, self.files[path].blob) for path in found]) if found else ""

    def read(self, paths: Iterable[str]) -> Iterable[tuple[str, bytes]]:
        by_blob = defaultdict(list)
        for path in paths:
            if path in self.files and self.files[path].regular:
                by_blob[self.files[path].blob].append(path)
        for blob, content in read_blobs(self.repo, by_blob):
            yield from ((path, content) for path in by_blob[blob])

    def tripped(
        self, wires: Iterable[Tripwire], today: date, renamed: Callable[[str], str] = str
    ) -> dict[Tripwire, Trip]:
        """`renamed` gives a file's present name, so that text in a moved file has not vanished."""
        sound = list(filter(well_formed, wires))
        searches = [
            (renamed(w.glob), w.value) if w.kind.startswith("text") else None for w in sound
        ]
        self._places |= self._find(set(filter(None, searches)) - self._places.keys())
        trips = {}
        for wire, search in zip(sound, searches, strict=True):
            if wire.kind == "date" and date.fromisoformat(wire.value) < today:
                trips[wire] = Trip()
            elif search or wire.kind.startswith("path"):
                files = () if search else self.paths.matching(wire.glob)
                found = self._places[search] if search else files and (files[0], None)
                if bool(found) == wire.kind.endswith("appears"):
                    trips[wire] = Trip(*found) if found else Trip()
        return trips

    def _find(self, searches: set[tuple[str, str]]) -> dict[tuple[str, str], Place | None]:
        """One place for each glob and text. Only files changed since the last search are read."""
        if not searches:
            return {}
        known = memo.recall(self.repo, _MEMO)
        same_folder = known.get("records") == self.records
        changed = self._changed_since(known.get("tree")) if same_folder else None
        earlier = known.get("places", {}) if changed is not None else {}
        fresh = PathSet(path for path in changed or () if path in self.files)
        places: dict[tuple[str, str], Place | None] = {}
        wanted = defaultdict(list)
        for search in searches:
            old = earlier.get("\n".join(search), False)
            places[search] = (old[0], old[1]) if old and old[0] not in (changed or ()) else None
            if places[search] is None:
                for path in (fresh if old is None else self.paths).matching(search[0]):
                    wanted[path].append((search, search[1].encode()))
        unread = {path for path in wanted if self.files[path].regular}
        for path, content in self.read(sorted(wanted)):
            unread.remove(path)
            for search, text in wanted[path]:
                if places[search] is None and (offset := content.find(text)) >= 0:
                    places[search] = (path, content.count(b"\n", 0, offset) + 1)
        for path in unread:
            if any(places[search] is None for search, _ in wanted[path]):
                raise MissingBlob(self.files[path].blob)
        kept = {"\n".join(search): place for search, place in places.items()}
        if len(kept) * 2 >= len(earlier) and (changed or kept.keys() - earlier.keys()):
            memo.remember(
                self.repo, _MEMO, {"tree": self._tree, "records": self.records, "places": kept}
            )
        return places

    def _changed_since(self, tree: str | None) -> set[str] | None:
        if tree is None:
            return None
        try:
            names = self.repo.names("diff-tree", "-r", "-z", "--name-only", tree, self._tree)
        except GitError:  # pruned since
            return None
        return {name for name in names if not matches(self.records, name)}
