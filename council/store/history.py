"""Reads entries from a commit rather than from the work tree."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from council.model.entry import Damage, Entry
from council.model.limits import MAX_RECORD_FILE_BYTES
from council.model.state import Header
from council.repo.objects import list_tree, read_blobs
from council.repo.repository import Repository, literal
from council.store.entries import DamagedEntry, parse_entry

_HEADER_FILES = ("meta.json", "synthesis.json")


def files_at(
    repo: Repository, commit: str, folder: str, names: tuple[str, ...] = ()
) -> dict[str, bytes]:
    """The regular files under a folder, by path within it; with `names`, only those so named."""
    files = [
        file
        for path, file in list_tree(repo, commit, literal(folder)).items()
        if file.regular and (not names or path.rpartition("/")[2] in names)
    ]
    contents = dict(read_blobs(repo, [file.blob for file in files]))
    return {
        file.path.removeprefix(f"{folder}/"): contents[file.blob]
        for file in files
        if file.blob in contents and len(contents[file.blob]) <= MAX_RECORD_FILE_BYTES
    }


@lru_cache(maxsize=1)
def headers_at(
    repo: Repository, commit: str, folder: str
) -> tuple[Sequence[Header], Sequence[Damage]]:
    """The last answer is kept, so name the commit by an id and not by a ref."""
    by_entry: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path, content in files_at(repo, commit, folder, _HEADER_FILES).items():
        parent, _, name = f"{folder}/{path}".rpartition("/")
        by_entry[parent][name] = content
    headers, damage = [], []
    for path, files in by_entry.items():
        try:
            headers.append(Header.of(parse_entry(path, files)))
        except DamagedEntry as error:
            damage.append(Damage(path, error.message))
    return headers, damage


def entry_at(repo: Repository, commit: str, path: str) -> Entry:
    return parse_entry(path, files_at(repo, commit, path))
