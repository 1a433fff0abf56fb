"""Reads entries from a commit rather than from the work tree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from council.model.entry import DamagedEntry, Entry, UnreadableEntry
from council.model.limits import MAX_RECORD_FILE_BYTES
from council.model.state import EntrySummary
from council.repo.objects import TreeFile, find_files, list_tree, read_blobs
from council.repo.repository import Repository, literal, named_within
from council.store.entries import SUMMARY_FILES, parse_entry

ScreenSummaries = Callable[[Sequence[EntrySummary]], list[EntrySummary]]


def content_key(path: str, blobs: Mapping[str, str]) -> str:
    """Names an entry's summary by the blobs that it comes from, given by their files' names."""
    return " ".join([path, *(blobs.get(name, "") for name in SUMMARY_FILES)])


def summaries_at(
    repo: Repository,
    commit: str,
    folder: str,
    screened: ScreenSummaries,
    known: Mapping[str, EntrySummary] | None = None,
) -> tuple[list[EntrySummary], list[UnreadableEntry]]:
    """Summarizes each entry that the commit has under the folder, and names those it cannot.

    An entry that is `known` by its content key is not read again. They come in git's order,
    known or not, since the first of two copies of an entry is the one that counts.
    """
    listed = find_files(repo, commit, *(named_within(folder, name) for name in SUMMARY_FILES))
    blobs: dict[str, dict[str, str]] = defaultdict(dict)
    for file in listed.values():
        path, _, name = file.path.rpartition("/")
        blobs[path][name] = file.blob if file.regular else ""
    found = {path: (known or {}).get(content_key(path, each)) for path, each in blobs.items()}
    unread = [path for path, summary in found.items() if not summary]
    contents = _contents(repo, (listed[f"{path}/{x}"] for path in unread for x in blobs[path]))
    parsed, damage = [], []
    for path in unread:
        files = {x: contents[f"{path}/{x}"] for x in blobs[path] if f"{path}/{x}" in contents}
        try:
            parsed.append(EntrySummary.of(parse_entry(path, files)))
        except DamagedEntry as error:
            damage.append(error.unreadable)
    found |= {summary.path: summary for summary in screened(parsed)}
    return [*filter(None, found.values())], damage


def entry_at(repo: Repository, commit: str, path: str) -> Entry:
    return parse_entry(path, files_at(repo, commit, path))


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
