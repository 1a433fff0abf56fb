"""Keeps what was read from each ADR in a disposable file, so that only edited ones are parsed."""

from contextlib import suppress
from datetime import date as Date

from council.model.adr import Status
from council.model.base import Model
from council.repo.files import write_whole
from council.repo.repository import Repository
from council.version import VERSION

_FILE = f"adr-readings-{VERSION}.json"


class Reading(Model):
    """What one record says, before its paths and references are resolved."""

    title: str = ""
    titled_template: bool = False
    status: Status = "unknown"
    status_text: str = ""
    date: Date | None = None
    summary: str = ""
    decides: bool = False  # it has a decision section
    mentions: list[str] = []  # whatever looks like a path
    successors: list[str] = []  # references to other records, as written
    predecessors: list[str] = []
    includes: list[str] = []  # the files that it includes, if it has no text of its own
    # For one record of a file that holds several:
    number: int | None = None
    anchor: str = ""
    lines: tuple[int, int] | None = None
    exported_from: str | None = None
    edited_since_export: bool = False


Readings = dict[str, list[Reading]]
"""The records of each file, by a fingerprint of its name and text."""


class _Kept(Model):
    readings: Readings


def load_readings(repo: Repository) -> Readings:
    try:
        return _Kept.model_validate_json((repo.worktree_cache / _FILE).read_bytes()).readings
    except (OSError, ValueError):
        return {}


def save_readings(repo: Repository, readings: Readings) -> None:
    with suppress(OSError, ValueError):
        content = _Kept(readings=readings).model_dump_json(exclude_defaults=True)
        repo.worktree_cache.mkdir(exist_ok=True)
        write_whole(repo.worktree_cache / _FILE, content.encode())
