"""Says what a change to a lock file does: which packages, at which versions, from where."""

import re
from collections import defaultdict
from collections.abc import Iterator

from council.model.evidence import Line
from council.model.text import count, one_line
from council.repo.diff import FileChange
from council.source.lock_files import REST, Packages

_SOURCE = re.compile(
    r"://|^(?:resolved|resolution|source|dist|git|ref|path|index|name|link|hasInstallScript)\b"
)
_NO_SOURCE = re.compile(
    r"(?:funding|homepage|support|authors|deprecated|description|license|notification-url)\b"
    r"|(?:source|dist)\.(?:type|shasum)|.+\.source\.registry:|resolution-markers"
    r"|resolution: \{integrity: [^,]*$"
)
_PYTHON_FILE = re.compile(r"(?:wheels|sdist|files)\.url: (\w+://\S+?)(?:/[0-9a-f]+){0,3}/([^/\s]+)")
_WORD = re.compile(r"[\w.-]+")


def lock_summary(change: FileChange, old: Packages, new: Packages) -> list[Line]:
    """A row for each difference, numbered as the first line of the diff that names its package."""
    places: dict[tuple[str, str], int] = {}
    for line in (line for hunk in change.hunks for line in hunk.lines):
        for word in ("", *_WORD.findall(line.text)):
            places.setdefault((line.mark, word), line.number)
    rows = []
    for mark, name, text in _differences(old, new):
        word = name.rpartition("/")[2]
        nearest = (places.get(key) for key in ((mark, word), ("|", word), (mark, "")))
        rows.append(Line(next(filter(None, nearest), 1), mark, one_line(text)))
    return rows or [Line(1, "+", "no package, version or source differs")]


def _differences(old: Packages, new: Packages) -> Iterator[tuple[str, str, str]]:
    """Yields a mark, a package and a text. Edits under the same version are suspect, so first."""
    for key in sorted((old.keys() & new.keys()) | {REST}):
        before, after = old.get(key, set()), new.get(key, set())
        label = "outside the packages" if key == REST else f"{' '.join(key)}, same version"
        for mark, fields in (("-", before - after), ("+", after - before)):
            yield from ((mark, key[0], f"{label}: {field}") for field in sorted(fields))
    dropped = defaultdict(list)
    for name, version in sorted(old.keys() - new.keys() - {REST}):
        dropped[name].append(version)
    for name, version in sorted(new.keys() - old.keys() - {REST}):
        earlier = ", ".join(dropped.pop(name, []))
        what = f"moves {name} from {earlier} to {version}" if earlier else f"adds {name} {version}"
        yield "+", name, "; ".join([what, *_sources(name, version, new[name, version])])
    for name, versions in dropped.items():
        yield "-", name, f"drops {name} {', '.join(versions)}"


def _sources(name: str, version: str, fields: set[str]) -> Iterator[str]:
    """A Python release has many files, so those named after it are counted by address."""
    release = re.sub(r"[-_.]+", "_", f"{name}-{version}").lower() + "_"
    addresses: dict[str, int] = defaultdict(int)
    for field in sorted(fields):
        file = _PYTHON_FILE.fullmatch(field)
        if file and re.sub(r"[-_.]+", "_", file[2]).lower().startswith(release):
            addresses[file[1]] += 1
        elif _SOURCE.search(field) and not _NO_SOURCE.match(field):
            yield field
    yield from (f"{count(files, 'file')} under {address}" for address, files in addresses.items())
