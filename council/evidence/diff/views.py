"""Rewrites the diff of a notebook or a lock file into a form that a reader can take in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from council.evidence.diff.blocks import diff_blocks
from council.model.evidence import Line
from council.model.limits import MAX_PATCH_BYTES
from council.model.text import count, one_line
from council.repo.diff import FileChange, Hunk
from council.repo.objects import ReadBlob
from council.repo.repository import decode
from council.source.kinds import generated_kind, suffix_of
from council.source.lock_files import REST, Packages, locked_packages
from council.source.notebooks import notebook_lines

_SHORT_LOCK_DIFF = 3_000  # characters; a diff this short is shown above its summary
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


def readable(change: FileChange, read_blob: ReadBlob) -> FileChange:
    """Shows a notebook as cells and a lock file as packages, if they parse."""
    notebook = suffix_of(change.path) == "ipynb"
    if not (notebook or generated_kind(change.path) == "lock file"):
        return change
    if not (change.hunks or change.too_large) or change.size > MAX_PATCH_BYTES:
        return change
    old, new = (
        decode(read_blob(blob) or b"").removeprefix("\ufeff") if blob else ""
        for blob in (change.before, change.after)
    )
    return _as_cells(change, old, new) if notebook else _as_packages(change, old, new)


def _as_packages(change: FileChange, old_text: str, new_text: str) -> FileChange:
    old = locked_packages(change.old_path or change.path, old_text)
    new = locked_packages(change.path, new_text)
    if old is None or new is None:
        return change
    hunks = change.hunks if change.changed_characters <= _SHORT_LOCK_DIFF else []
    summary = Hunk(0, 0, "", _lock_summary(change, old, new))
    return _shown(change, [*hunks, summary], "lock file, with its packages summarised by council")


def _as_cells(change: FileChange, old_text: str, new_text: str) -> FileChange:
    old, new = (notebook_lines(text) if text else [] for text in (old_text, new_text))
    if old is None or new is None:
        return change
    hunks = [Hunk(0, 0, "", lines) for lines in diff_blocks(old, new, spans=[])]
    unchanged = "notebook whose cells are unchanged; outputs and metadata left out"
    return _shown(change, hunks, "notebook, shown as its cells" if hunks else unchanged)


def _shown(change: FileChange, hunks: list[Hunk], view: str) -> FileChange:
    return replace(change, hunks=hunks, view=view, binary=False, too_large=False)


def _lock_summary(change: FileChange, old: Packages, new: Packages) -> list[Line]:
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
