"""The map of which folders have which decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import commonpath

from council.model.globs import is_glob, normal, stem

FolderRow = tuple[str, list[str]]
"""A folder, which is empty for the top of the repository, and the ids of its decisions."""

_MOST_IN_A_ROW = 4  # a folder with more decisions is shown by its subfolders
_FEW_FOLDERS = 12  # up to this many folders are all shown
_DEEPEST = 12


def folder_of(pattern: str, is_folder: bool) -> str:
    """The folder that holds all that a path or a glob names."""
    path = normal(pattern)
    if is_glob(path):
        return stem(path).rpartition("/")[0]
    return path if is_folder else path.rpartition("/")[0]


def folder_rows(folders: Mapping[str, Sequence[str]]) -> list[FolderRow]:
    """Turns each decision's folders into each folder's decisions, sorted by folder."""
    places = [(path.split("/"), key) for key, paths in folders.items() for path in paths]
    few = len({tuple(parts) for parts, _ in places}) <= _FEW_FOLDERS
    return list(_rows(places, 0, 0 if few else _MOST_IN_A_ROW))


def _rows(places: list[tuple[list[str], str]], depth: int, most: int) -> Iterator[FolderRow]:
    """Groups places by their next folder, and divides each crowded group further."""
    groups = defaultdict(list)
    for parts, key in places:
        groups[tuple(parts[depth : depth + 1])].append((parts, key))
    for name, group in sorted(groups.items()):
        ids = list(dict.fromkeys(key for _, key in group))
        if name and len(ids) > most and depth < _DEEPEST:
            yield from _rows(group, depth + 1, most)
        else:
            yield commonpath(["/".join(parts) for parts, _ in group]), ids
