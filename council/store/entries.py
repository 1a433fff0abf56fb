"""Finds, reads and writes the entries' folders."""

import errno
import json
import os
import secrets
import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from council.model.base import Model
from council.model.entry import FORMAT, DamagedEntry, Entry, Meta
from council.model.errors import CouncilError
from council.model.limits import MAX_RECORD_FILE_BYTES
from council.model.opinion import Opinion, Review
from council.model.synthesis import Synthesis
from council.model.text import slug
from council.repo.files import file_stamp, inside
from council.repo.repository import decode, to_os_path
from council.store.json_layout import as_lines

M = TypeVar("M", bound=Model)

SUMMARY_FILES = ("meta.json", "synthesis.json")
REPLY_FOLDERS = ("opinions", "reviews")
_ID_ALPHABET = "23456789abcdefghjkmnpqrstvwxyz"
_WITH_VERDICT = ("decide", "revisit", "nudge", "record")
# One per entry rather than a shared file, so that two branches never edit the same one.
_ATTRIBUTES = "*.json linguist-generated=true\n"
# Later entries add lines to the top README, which two branches may do at once.
UNION_MERGE = "/README.md merge=union"
_DEEPEST = 4  # teams may sort decisions into folders


class _Versioned(Model):
    format: int


def new_id(time: datetime, words: str) -> str:
    suffix = "".join(secrets.choice(_ID_ALPHABET) for _ in range(6))
    return "-".join(filter(None, [time.date().isoformat(), slug(words, 40), suffix]))


def entry_files(entry: Entry, readme: str) -> dict[str, bytes]:
    """Every file of the entry, by its path within the folder."""
    documents: dict[str, Model] = {"meta.json": entry.meta}
    if entry.synthesis:
        documents["synthesis.json"] = entry.synthesis
    documents |= {f"opinions/{each.seat}.json": each for each in entry.opinions}
    documents |= {f"reviews/{each.seat}.json": each for each in entry.reviews}
    files = {name: as_lines(document) for name, document in documents.items()}
    is_first = entry.meta.id == entry.meta.decision
    attributes = f"{_ATTRIBUTES}{UNION_MERGE}\n" if is_first else _ATTRIBUTES
    files |= {"README.md": readme, ".gitattributes": attributes}
    return {name: text.encode() for name, text in files.items()}


def write_folder(root: Path, path: str, files: dict[str, bytes], staging: Path) -> None:
    """Writes an entry's folder whole or not at all: it is built in `staging`, then renamed."""
    target = inside(root, to_os_path(path))
    for name, content in files.items():
        if len(content) > MAX_RECORD_FILE_BYTES:
            raise CouncilError(
                f"The record's {name} would pass {MAX_RECORD_FILE_BYTES // 10**6} MB."
            )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            _build_and_move(files, staging, target)
        except OSError as error:
            if error.errno != errno.EXDEV:  # a linked worktree may be on another device
                raise
            _build_and_move(files, target.parent, target)
    except OSError as error:
        remedy = "Fix that and run the same command; replies already received are not bought again."
        raise CouncilError(f"{path} could not be written: {error.strerror}.", remedy) from None


def _build_and_move(files: dict[str, bytes], staging: Path, target: Path) -> None:
    staging.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".new-", dir=staging))
    try:
        for name, content in files.items():
            file = inside(scratch, f"entry/{name}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        (scratch / "entry").rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def read_entry(root: Path, path: str, whole: bool = True) -> Entry:
    """Reads an entry from disk. Without `whole`, opinions and reviews are left unread."""
    return parse_entry(path, read_entry_files(root, path, whole))


def read_entry_files(root: Path, path: str, whole: bool) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    try:
        for child in list(os.scandir(root / to_os_path(path))):
            if child.name in SUMMARY_FILES:
                files[child.name] = _read(path, child)
            elif whole and child.name in REPLY_FOLDERS and not child.is_symlink():
                replies = [each for each in os.scandir(child) if each.name.endswith(".json")]
                files |= {f"{child.name}/{each.name}": _read(path, each) for each in replies}
    except OSError as error:
        name = Path(error.filename or path).name
        raise DamagedEntry(path, f"{name}: {error.strerror}") from None
    return files


def parse_entry(path: str, files: dict[str, bytes]) -> Entry:
    """Builds an entry from its files' contents, whether they came from disk or from git."""
    if (written := _parse(path, _Versioned, "meta.json", files).format) > FORMAT:
        raise DamagedEntry(path, f"it is in format {written}; upgrade council to read it")
    meta = _parse(path, Meta, "meta.json", files)
    synthesis = (
        _parse(path, Synthesis, "synthesis.json", files) if meta.kind in _WITH_VERDICT else None
    )
    opinions = [
        _parse(path, Opinion, name, files) for name in files if name.startswith("opinions/")
    ]
    reviews = [_parse(path, Review, name, files) for name in files if name.startswith("reviews/")]
    seating = {seat.name: place for place, seat in enumerate(meta.panel)}
    opinions.sort(key=lambda each: seating.get(each.seat, 0))
    reviews.sort(key=lambda each: seating.get(each.seat, 0))
    return Entry(path, meta, synthesis, opinions, reviews)


def _read(path: str, file: os.DirEntry[str]) -> bytes:
    if not file.is_file(follow_symlinks=False):
        raise DamagedEntry(path, f"{file.name} is not a plain file")
    if file.stat().st_size > MAX_RECORD_FILE_BYTES:
        raise DamagedEntry(path, f"{file.name} is over {MAX_RECORD_FILE_BYTES // 10**6} MB")
    return Path(file).read_bytes()


def _parse(path: str, kind: type[M], name: str, files: dict[str, bytes]) -> M:
    if name not in files:
        raise DamagedEntry(path, f"{name} is missing")
    try:
        return kind.model_validate_json(files[name].decode(json.detect_encoding(files[name])))
    except UnicodeError as error:
        raise DamagedEntry(path, f"{name} is not valid JSON: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "json_invalid":
            raise DamagedEntry(
                path, f"{name} is not valid JSON: {problem['ctx']['error']}"
            ) from None
        place = ".".join(map(str, problem["loc"]))
        raise DamagedEntry(path, f"{name} is invalid at `{place}`: {problem['msg']}") from None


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
            found[decode(os.fsencode(path))] = " ".join(sorted(stamps))

    if (top := inside(root, to_os_path(records))).is_dir():
        scan(str(top), records, 0)
    return found
