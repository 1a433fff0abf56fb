"""Finds, reads and searches a team's existing ADRs where they are."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from council.adrs import cache
from council.adrs.sources import CommitTree, Unreadable, WorkTree
from council.adrs.survey import read_adrs_in
from council.adrs.words import fold
from council.model.adr import Adr
from council.model.entry import DamagedEntry, UnreadableEntry
from council.repo.repository import Repository, literal, skipping_default_records


def find_adrs(
    repo: Repository,
    records: str,
    extra_folders: Sequence[str],
    at: str | None = None,
    redact: Callable[[str], str] = str,
) -> tuple[list[Adr], list[UnreadableEntry]]:
    """Returns the ADRs of the work tree or of the commit `at`, and any that cannot be read.

    Each is redacted before it is parsed, since a secret that a summary cuts is not recognised.
    """
    if at is not None:
        commit = CommitTree(repo, at, *skipping_default_records(records))
        found = read_adrs_in(commit, records, extra_folders, {}, redact)
    else:
        known = cache.load_readings(repo)
        found = read_adrs_in(WorkTree(repo, records), records, extra_folders, known, redact)
        if found.readings != known:
            cache.save_readings(repo, found.readings)
    return found.adrs, found.damage


def adr_text(repo: Repository, adr: Adr, at: str | None = None) -> str:
    source = WorkTree(repo) if at is None else CommitTree(repo, at, literal(adr.path))
    try:
        return adr.own_text(source.text(adr.path)).lstrip("\n")
    except Unreadable as error:
        raise DamagedEntry(adr.path, error.message) from None


def matching_adrs(repo: Repository, adrs: Iterable[Adr], query: str) -> set[str]:
    """Returns the ids of the ADRs whose name or text holds every word, or a word so begun."""
    patterns = [_word_start(word) for word in re.findall(r"[^\W_]+", fold(query))]
    tree = WorkTree(repo)
    found = set()
    for adr in adrs if patterns else ():
        text = f"{adr.path.rpartition('/')[2]} {adr.title} "
        with suppress(Unreadable):
            text += adr.own_text(tree.text(adr.path))
        text = fold(text)
        if all(pattern.search(text) for pattern in patterns):
            found.add(adr.id)
    return found


def _word_start(word: str) -> re.Pattern[str]:
    # Only Latin letters mark a boundary, since other scripts may have no spaces. Looking behind
    # after the word lets the search skip ahead to it.
    return re.compile(f"{word}(?<![a-z0-9]{word})" if word.isascii() else word)
