"""Scans the entries again and again, without listing a folder until something has changed."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from council.store.scan import PARTS_OF_AN_ENTRY, scan_entries

# Two writes within a file system's clock tick can leave the same time stamp. FAT's is the longest.
SETTLE_SECONDS = 2.0


class _Scan(NamedTuple):
    paths: list[str]  # the records folder first
    marks: list[tuple[int, int, int]]
    stamps: dict[str, str]


class Rescanner:
    """Adding or removing an entry changes its folder's time, and an edit changes its file's."""

    def __init__(self) -> None:
        self._last: _Scan | None = None

    def scan(self, root: Path, records: str) -> dict[str, str]:
        """The same as `scan_entries`."""
        top, last = str(root / records), self._last
        with suppress(OSError):
            if last and last.paths[0] == top and _marks(last.paths) == last.marks:
                return last.stamps
        self._last = None
        settled = (time.time() - SETTLE_SECONDS) * 1e9
        stamps = scan_entries(root, records)
        with suppress(OSError):
            if max(_marks([top])[0][:2]) < settled:
                marks = _marks(paths := list(_watched(top)))
                if all(max(mark[:2]) < settled for mark in marks):
                    self._last = _Scan(paths, marks, stamps)
        return stamps


def _watched(top: str) -> Iterator[str]:
    for folder, children, files in os.walk(top):
        children[:] = [name for name in children if name not in PARTS_OF_AN_ENTRY]
        yield folder
        yield from (f"{folder}/{name}" for name in files if name.endswith(".json"))


def _marks(paths: list[str]) -> list[tuple[int, int, int]]:
    return [(each.st_mtime_ns, each.st_ctime_ns, each.st_ino) for each in map(os.stat, paths)]
