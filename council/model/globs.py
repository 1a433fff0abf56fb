"""Matches repository paths against a decision's paths and a tripwire's glob."""

from fnmatch import fnmatchcase


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(pattern: str, path: str) -> bool:
    """A pattern is a file, a folder, or a glob from the root in which `*` also crosses folders.

    Brackets are literal, since web frameworks put them in file names.
    """
    pattern = pattern.removeprefix("./").strip("/")
    if not is_glob(pattern):
        return pattern in (path, ".") or path.startswith(f"{pattern}/")
    pattern = pattern.replace("[", "[[]")
    return any(fnmatchcase(path, form) for form in {pattern, pattern.replace("**/", "")})
