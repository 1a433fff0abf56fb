"""Repairs a tripwire's glob to what its author meant, or says why it could never match."""

import posixpath
import re
from collections.abc import Iterator

from council.model.errors import CouncilError
from council.model.globs import PathSet, is_glob, matches, normal

_REGULAR_EXPRESSION = re.compile(r"^\^|\$$|\\\.\w+\$?$|(?:^|/)\.[*+][^/]|\(.*\|.*\)|[!@?*+]\(")
_LIST = re.compile(r"\s*[,;|]\s*(?![^{]*\})|\s+(?=\*)")
_LETTERS = re.compile(r"\[([\w-]+)\]")


class UselessWire(CouncilError):
    """A tripwire that could tell nothing later."""


def repaired_glob(glob: str, paths: PathSet, folder: str, root: str, must_exist: bool) -> str:
    """`folder` is where it was typed, within the repository at `root`.

    Where it has several readings, the first that names a file is taken. `must_exist` is False
    for a path that is awaited, which has to be taken as written.
    """
    glob = re.sub(r"\s*,\s*(?=[^{]*\})", ",", glob.strip().strip("`'\""))  # as in `{py, js}`
    if not glob or (paths.matching(glob) and not (folder and glob.startswith("."))):
        return glob
    if glob.startswith("!") or _REGULAR_EXPRESSION.search(glob.replace("\\*", "/*")):
        remedy = "Use `*`, `?` and `{a,b}`; there are no regular expressions or exclusions."
        raise UselessWire(f"`{glob}` is not a glob.", remedy)
    parts = [part for part in _LIST.split(glob.replace("\\", "/")) if part]
    repaired = [_repaired(part, paths, folder, root, must_exist) for part in parts]
    return repaired[0] if len(repaired) == 1 else "{" + ",".join(repaired) + "}"


def _repaired(glob: str, paths: PathSet, folder: str, root: str, must_exist: bool) -> str:
    if glob.count("{") != glob.count("}"):
        raise UselessWire(f"`{glob}` has a brace that is not closed.")
    glob = re.sub(r"\{([^{},]*)\}", r"\1", glob)  # a choice of one
    readings = [*_readings(glob, folder, root)]
    for reading in readings:
        if reading == ".." or reading.startswith(("../", "~")):
            raise UselessWire(f"`{glob}` is outside the repository.")
    respelt = [each for reading in readings for each in _respellings(reading, paths, must_exist)]
    if found := next(filter(paths.matching, [*readings, *respelt]), None):
        return found
    if len(readings) > 1:
        readings = [each for each in readings if _first_folder_exists(each, glob, paths)][:1]
    if not readings:
        remedy = f"Write `./{glob}` for this folder, or `/{glob}` for the repository's root."
        raise UselessWire(f"`{glob}` matches no file, so where it starts is unclear.", remedy)
    return _with_braces(readings[0]) if is_glob(posixpath.basename(readings[0])) else readings[0]


def _readings(glob: str, folder: str, root: str) -> Iterator[str]:
    """Yields the glob as read from the root, as is documented, and then from the folder."""
    if matches(root, glob.lstrip("/")):
        yield posixpath.relpath(glob, root)
    elif glob.startswith("/") or not folder:
        yield posixpath.normpath(glob.lstrip("/") or ".")
    else:
        if glob.split("/")[0] not in (".", ".."):
            yield posixpath.normpath(glob)
        yield posixpath.normpath(f"{folder}/{glob}")


def _respellings(glob: str, paths: PathSet, must_exist: bool) -> Iterator[str]:
    if must_exist:
        yield _with_braces(glob)
        yield f"**/{glob}"
        yield from (path for path in paths.matching("") if path.lower() == glob.lower())
        depth = glob.count("/") + 1
        folders = {"/".join(path.split("/")[:depth]) for path in paths.matching("")}
        yield from sorted(each for each in folders if each.lower() == glob.lower())


def _first_folder_exists(reading: str, typed: str, paths: PathSet) -> bool:
    """Whether the first folder that was typed exists where this reading puts it."""
    first, slash, rest = normal(typed).partition("/")
    if is_glob(first):
        return True
    return bool(slash and paths.matching(reading.removesuffix(f"/{rest}")))


def _with_braces(glob: str) -> str:
    """`*.[ch]` as `*.{c,h}`, and `v[1-3]` as `v{1,2,3}`."""

    def choices(found: re.Match[str]) -> str:
        spelt = re.sub(r"(\w)-(\w)", lambda ends: _span(ends[1], ends[2]), found[1])
        return "{" + ",".join(spelt) + "}" if len(spelt) > 1 else spelt

    return _LETTERS.sub(choices, glob)


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))
