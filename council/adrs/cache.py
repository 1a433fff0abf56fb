"""Two disposable files: the last answer with what it depended on, and each file's reading."""

from contextlib import suppress
from datetime import date as Date
from pathlib import Path
from typing import TypeVar

from council.adrs.sources import stamps_of
from council.model.adr import Adr, Status
from council.model.base import Model
from council.model.entry import UnreadableEntry
from council.repo.files import write_whole
from council.repo.repository import Repository
from council.version import VERSION

_Saved = TypeVar("_Saved", bound=Model)


class Reading(Model):
    """What one file says, before it is set against the rest of the repository."""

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
    exported_from: str | None = None
    edited_since_export: bool = False


class Readings(Model):
    by_path: dict[str, Reading]


class Answer(Model):
    settings: list[str]
    stamps: dict[str, str]
    adrs: list[Adr]
    damage: list[UnreadableEntry]


def current_answer(repo: Repository, settings: list[str]) -> Answer | None:
    saved = _load(_file(repo, "adrs"), Answer)
    if saved and saved.settings == settings and stamps_of(repo, saved.stamps) == saved.stamps:
        return saved
    return None


def save_answer(
    repo: Repository,
    settings: list[str],
    adrs: list[Adr],
    damage: list[UnreadableEntry],
    stamps: dict[str, str],
) -> None:
    _save(_file(repo, "adrs"), Answer(settings=settings, stamps=stamps, adrs=adrs, damage=damage))


def load_readings(repo: Repository) -> dict[str, Reading]:
    saved = _load(_file(repo, "adr-readings"), Readings)
    return saved.by_path if saved else {}


def save_readings(repo: Repository, readings: dict[str, Reading]) -> None:
    _save(_file(repo, "adr-readings"), Readings(by_path=readings))


def _file(repo: Repository, name: str) -> Path:
    return repo.worktree_cache / f"{name}-{VERSION}.json"


def _load(file: Path, shape: type[_Saved]) -> _Saved | None:
    try:
        return shape.model_validate_json(file.read_bytes())
    except (OSError, ValueError):
        return None


def _save(file: Path, value: Model) -> None:
    with suppress(OSError, ValueError):
        file.parent.mkdir(exist_ok=True)
        write_whole(file, value.model_dump_json(exclude_defaults=True).encode())
