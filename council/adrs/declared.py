"""What a repository says about where its records are."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress

from council.adrs.layout import is_foreign, names_records
from council.adrs.sources import Gone, Source, Unreadable
from council.model.entry import UnreadableEntry

_COLLECTION = re.compile(
    r"(?i:decision[ -](?:records|log)|architectur\w+ decisions)|\bADR(?:s\b| [Rr]epo| [Ll]og)"
)
_LOG4BRAINS_FOLDER = re.compile(r"^[ \t-]{0,40}adrFolder:(.*)", re.MULTILINE)


def declared_folders(
    source: Source, extra: Sequence[str]
) -> tuple[set[str], list[UnreadableEntry]]:
    """Returns the folders named in council's settings, `.adr-dir` and `.log4brains.yml`."""
    named = [("", folder, folder) for folder in extra]
    damage = []
    for path in source.files:
        if not path.endswith((".adr-dir", ".log4brains.yml")):
            continue
        base = posixpath.dirname(path)
        if is_foreign(base):
            continue
        try:
            named += [(base, folder, path) for folder in _folders_in(path, source.text(path))]
        except Gone:
            continue
        except Unreadable as error:
            damage.append(UnreadableEntry(path, error.message))
    # The layout that Rust's RFCs began, and Ember, React and others share.
    folders = (
        {"text"} if "0000-template.md" in source.files and source.has_folder("text") else set()
    )
    for base, written, origin in named:
        folder = posixpath.normpath(posixpath.join(base, written.replace("\\", "/")))
        if re.match(r"/|\.\.(?:/|$)|[A-Za-z]:", folder):
            damage.append(UnreadableEntry(origin, "it names a folder outside the repository"))
            continue
        folders.add(folder := "" if folder == "." else folder)
        if written in extra and not source.has_folder(folder):
            damage.append(
                UnreadableEntry(origin, "it is in `adr_folders`, but git sees no file in it")
            )
    return folders, damage


def _folders_in(path: str, text: str) -> list[str]:
    values = text.strip().split("\n")[:1]
    if path.endswith(".yml"):
        values = [value.partition(" #")[0] for value in _LOG4BRAINS_FOLDER.findall(text)]
    return [folder for value in values if (folder := value.strip().strip("'\""))]


def is_dedicated(source: Source) -> bool:
    """Tells whether the README opens by calling the whole repository a collection of ADRs."""
    readmes = (path for path in source.files if path[:7].lower() == "readme.")
    with suppress(Unreadable, StopIteration):
        opening = [line for line in source.text(next(readmes))[:1000].split("\n") if line.strip()]
        return bool(_COLLECTION.search(" ".join(opening[:2])))
    return False


def folders_elsewhere(source: Source) -> list[UnreadableEntry]:
    """Reports ADR folders that are submodules or links, since git lists no file below them."""
    endings = ("adr", "adrs", "ADR", "ADRs", "decisions", "records", "/")
    named = (path.rstrip("/") for path in source.files if path.endswith(endings))
    return [
        UnreadableEntry(path, "it is a submodule, or a link that leads out of the repository")
        for path in named
        if names_records(path) and not is_foreign(path) and source.leads_elsewhere(path)
    ]
