"""Keeps what was read from each ADR in a disposable file, so that only edited ones are parsed."""

from contextlib import suppress
from datetime import date as Date
from pathlib import Path

from council.model.adr import Status
from council.model.base import Model
from council.repo.files import write_whole
from council.repo.repository import Repository
from council.version import VERSION


class Reading(Model):
    """What one record says, before its paths and references are resolved."""

    stamp: str = ""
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


class Readings(Model):
    by_path: dict[str, list[Reading]]


def load_readings(repo: Repository) -> dict[str, list[Reading]]:
    try:
        return Readings.model_validate_json(_file(repo).read_bytes()).by_path
    except (OSError, ValueError):
        return {}


def save_readings(repo: Repository, readings: dict[str, list[Reading]]) -> None:
    with suppress(OSError, ValueError):
        content = Readings(by_path=readings).model_dump_json(exclude_defaults=True)
        repo.worktree_cache.mkdir(exist_ok=True)
        write_whole(_file(repo), content.encode())


def _file(repo: Repository) -> Path:
    return repo.worktree_cache / f"adr-readings-{VERSION}.json"
