"""Makes trees without going through the index, whose cost grows with every record."""

import os
import re
from collections.abc import Mapping

from council.repo.repository import Repository, to_os_path

Placed = tuple[str, str]
"""A file's mode and blob id."""

_SCRATCH = b"refs/council/scratch"  # reset before git would create it
_SETTINGS = (
    *("-c", "core.ignoreCase=false", "-c", "fastimport.unpackLimit=100000"),
    *("-c", f"core.hooksPath={os.devnull}"),  # git would run `reference-transaction`, for no ref
)
_UNSAFE_PART = re.compile(r"\0|(?:^|/)(?:\.{0,2}|\.git)(?:/|$)", re.IGNORECASE)


def overlay(repo: Repository, commit: str | None, files: Mapping[str, Placed | None]) -> str:
    """The commit's tree with these paths replaced or, for None, removed.

    Paths may come from a record, so those that no checkout could hold are passed over.
    """
    safe = {path: file for path, file in files.items() if not _UNSAFE_PART.search(path)}
    script = [
        b"commit %b\ncommitter council <> 0 +0000\ndata 0" % _SCRATCH,
        *([f"from {commit}".encode()] if commit else []),
        *(b"D %b" % _quoted(path) for path, file in safe.items() if not file),
        *(f"M {' '.join(file)} ".encode() + _quoted(path) for path, file in safe.items() if file),
        b'ls ""\n\nreset %b\n' % _SCRATCH,
    ]
    listed = repo.run(*_SETTINGS, "fast-import", "--quiet", stdin=b"\n".join(script))
    return listed.split()[2].decode() if listed.startswith(b"040000") else repo.empty_tree


def _quoted(path: str) -> bytes:
    name = os.fsencode(to_os_path(path))
    return b'"%b"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % ord(found[0]), name)
