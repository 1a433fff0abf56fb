"""Reads entries from a commit rather than from the work tree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from council.model.entry import DamagedEntry, Entry, UnreadableEntry
from council.model.limits import MAX_RECORD_FILE_BYTES
from council.model.state import EntrySummary
from council.repo.objects import TreeFile, list_tree, read_blobs
from council.repo.repository import Repository, literal, to_os_path
from council.store.entries import parse_entry

_HEADER_FILES = ("meta.json", "synthesis.json")


def files_at(repo: Repository, commit: str, folder: str) -> dict[str, bytes]:
    """Reads the regular files under a folder, keyed by their paths within it."""
    contents = _contents(repo, list_tree(repo, commit, literal(folder)).values())
    return {path.removeprefix(f"{folder}/"): content for path, content in contents.items()}


def _contents(repo: Repository, files: Iterable[TreeFile]) -> dict[str, bytes]:
    """Reads the files, leaving out links and those that are missing or too large."""
    regular = [file for file in files if file.regular]
    contents = dict(read_blobs(repo, [file.blob for file in regular]))
    return {
        file.path: contents[file.blob]
        for file in regular
        if file.blob in contents and len(contents[file.blob]) <= MAX_RECORD_FILE_BYTES
    }


def headers_at(
    repo: Repository, commit: str, folder: str, on_disk: Iterable[EntrySummary] = ()
) -> tuple[Sequence[EntrySummary], Sequence[UnreadableEntry]]:
    """Summarizes each entry that the commit has under the folder, and names those it cannot.

    An entry whose files equal the work tree's is taken from `on_disk`, and is not parsed again.
    """
    known = {header.path: header for header in on_disk}
    by_entry: dict[str, dict[str, bytes]] = defaultdict(dict)
    tree = list_tree(repo, commit, literal(folder)).values()
    listed = [file for file in tree if file.path.rpartition("/")[2] in _HEADER_FILES]
    contents = _contents(repo, listed)
    for file in listed:
        parent, _, name = file.path.rpartition("/")
        # An entry none of whose files can be read is still reported.
        by_entry[parent] |= {name: contents[file.path]} if file.path in contents else {}
    headers, damage = [], []
    for path, files in by_entry.items():
        if path in known and files == _header_files(repo.root / to_os_path(path)):
            headers.append(known[path])
            continue
        try:
            headers.append(EntrySummary.of(parse_entry(path, files)))
        except DamagedEntry as error:
            damage.append(error.unreadable)
    return headers, damage


def _header_files(folder: Path) -> dict[str, bytes]:
    files = (folder / name for name in _HEADER_FILES)
    return {file.name: file.read_bytes() for file in files if file.is_file()}


def entry_at(repo: Repository, commit: str, path: str) -> Entry:
    return parse_entry(path, files_at(repo, commit, path))
