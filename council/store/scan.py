"""Finds the entry folders, with a stamp that changes when one is edited."""

import os
from pathlib import Path

from council.store.entries import inside

_PARTS_OF_AN_ENTRY = ("opinions", "reviews")
_STAMPED = ("meta.json", "synthesis.json")
_DEEPEST = 4  # teams may sort decisions into folders


def scan_entries(root: Path, records: str) -> dict[str, str]:
    """Each entry's path and stamp. Links are never followed."""
    found: dict[str, str] = {}
    if (folder := inside(root, records)).is_dir():
        _scan(str(folder), records, 0, found)
    return found


def _scan(folder: str, path: str, depth: int, found: dict[str, str]) -> None:
    stamps = []
    with os.scandir(folder) as children:
        for child in children:
            name = child.name
            if name in _STAMPED:
                status = child.stat(follow_symlinks=False)
                stamps.append(f"{name}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}")
            elif name in _PARTS_OF_AN_ENTRY:
                stamps.append(name)
            elif name[0] != "." and depth < _DEEPEST and child.is_dir(follow_symlinks=False):
                _scan(child.path, f"{path}/{name}", depth + 1, found)
    if stamps:
        found[path] = " ".join(sorted(stamps))
