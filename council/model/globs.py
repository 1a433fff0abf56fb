"""Matches repository paths against a decision's paths and a tripwire's glob.

A pattern is a file, a folder, or a glob from the root in which `*` also crosses folders.
`{a,b}` is either. Brackets are literal, since web frameworks put them in file names.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import cache

_WILDCARD = re.compile(r"[*?{]")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_CHOICES = 1_000


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or bool(_CHOICE.search(pattern))


def matches(pattern: str, path: str) -> bool:
    if path == pattern:
        return True
    pattern = normal(pattern)
    if not is_glob(pattern):
        return pattern in (path, "") or path.startswith(f"{pattern}/")
    return path.startswith(stem(pattern)) and bool(_compiled(pattern)(path))


class PathSet:
    """Many paths, ready to be matched against many patterns."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted(paths)
        self._matched: dict[str, list[str]] = {}

    def matching(self, pattern: str) -> list[str]:
        if pattern not in self._matched:
            start = stem(normal(pattern))
            first, last = (bisect_left(self._paths, each) for each in (start, f"{start}\U0010ffff"))
            self._matched[pattern] = [p for p in self._paths[first:last] if matches(pattern, p)]
        return self._matched[pattern]


def normal(pattern: str) -> str:
    return "" if pattern == "." else pattern.removeprefix("./").strip("/")


def stem(pattern: str) -> str:
    """What every matching path starts with."""
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def git_pathspecs(pattern: str) -> list[str]:
    """The pathspecs with which git matches the same files."""
    pattern = normal(pattern)
    return [f":(top){each}" for each in _plain_globs(pattern)] if pattern else ["."]


@cache
def _compiled(pattern: str) -> Callable[[str], object]:
    return re.compile("|".join(map(translate, _plain_globs(pattern)))).match


def _plain_globs(pattern: str) -> list[str]:
    """Spells the pattern for `fnmatch`. A glob that names a folder matches all within."""
    escaped = [each.replace("[", "[[]") for each in (pattern, *_choices(pattern))]
    globs = {form for each in escaped for form in (each, each.replace("**/", ""))}
    return [each + end for each in sorted(globs) for end in ("", "/*")]


def _choices(pattern: str) -> list[str]:
    """The patterns that its braces stand for. Past a limit, the remaining braces are literal."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        each = pending.pop()
        found = _CHOICE.search(each)
        if found and len(done) + len(pending) < _MOST_CHOICES:
            start, end = each[: found.start()], each[found.end() :]
            pending += [start + choice + end for choice in found[1].split(",")]
        else:
            done.append(each)
    return done
