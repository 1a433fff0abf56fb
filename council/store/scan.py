"""Finds the entry folders, with a stamp that changes when one is edited."""

import os
from pathlib import Path

from council.repo.files import file_stamp, inside
from council.store.entries import REPLY_FOLDERS, SUMMARY_FILES

_DEEPEST = 4  # teams may sort decisions into folders


def scan_entries(root: Path, records: str) -> dict[str, str]:
    """Each entry's path and stamp. Links are never followed."""
    found: dict[str, str] = {}

    def scan(folder: str, path: str, depth: int) -> None:
        stamps = []
        with os.scandir(folder) as children:
            for child in children:
                name = child.name
                if name in SUMMARY_FILES:
                    stamps.append(file_stamp(child.stat(follow_symlinks=False)))
                elif name in REPLY_FOLDERS:
                    stamps.append(name)
                elif name[0] != "." and depth < _DEEPEST and child.is_dir(follow_symlinks=False):
                    scan(child.path, f"{path}/{name}", depth + 1)
        if stamps:
            found[path] = " ".join(sorted(stamps))

    if (top := inside(root, records)).is_dir():
        scan(str(top), records, 0)
    return found
