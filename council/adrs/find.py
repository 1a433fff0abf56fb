"""Finds, reads and searches a team's existing ADRs where they are."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from council.adrs.declared import declared_folders, folders_elsewhere, is_dedicated
from council.adrs.layout import Candidate, Proof, candidates
from council.adrs.log_file import read_log_file
from council.adrs.parse import read_record, with_kep_fields
from council.adrs.reading import Reading
from council.adrs.sources import CommitTree, Gone, Unreadable, WorkTree
from council.adrs.survey import adrs_among
from council.adrs.words import fold
from council.model.adr import Adr
from council.model.base import digest
from council.model.entry import DamagedEntry, UnreadableEntry
from council.repo import memo
from council.repo.repository import Repository, literal, skipping_default_records

_MEMO = "adr-readings"  # by each file's name and text, so that only edited ones are parsed


def find_adrs(
    repo: Repository,
    records: str,
    extra_folders: Sequence[str],
    at: str | None = None,
    redact: Callable[[str], str] = str,
) -> tuple[list[Adr], list[UnreadableEntry]]:
    """Returns the ADRs of the work tree or of the commit `at`, and any that cannot be read."""
    skipped = skipping_default_records(records)
    source = WorkTree(repo, records) if at is None else CommitTree(repo, at, *skipped)
    records = posixpath.normpath(records)
    declared, damage = declared_folders(source, extra_folders)
    damage += folders_elsewhere(source)
    possible = candidates(source.files, records, declared, is_dedicated(source))
    source.prepare(each.path for each in possible)
    keps = {posixpath.dirname(path): path for path in source.files if path.endswith("/kep.yaml")}
    known, parsed, unread = memo.recall(repo, _MEMO), {}, []
    read: dict[str, tuple[Candidate, list[Reading]]] = {}
    for each in sorted(possible, key=lambda each: each.path):
        try:
            texts = [source.text(path) for path in (each.path, keps.get(each.identity)) if path]
        except Unreadable as error:
            if each.proof is not Proof.BOTH and not isinstance(error, Gone):
                unread.append((each, error.message))
            continue
        key = digest(each.path, each.is_log, texts)
        # Redacted first, since a secret that a summary cuts is not recognised.
        parsed[key] = known[key] if key in known else _parse(each, *map(redact, texts))
        read.setdefault(each.identity, (each, [*map(Reading.model_validate, parsed[key])]))
    if parsed.keys() != known.keys():
        memo.remember(repo, _MEMO, parsed)
    damage += [UnreadableEntry(x.path, problem) for x, problem in unread if x.identity not in read]
    return adrs_among(source, records, list(read.values())), damage


def _parse(file: Candidate, text: str, kep_yaml: str | None = None) -> list[dict[str, Any]]:
    """Reads the records of one file, in the form that the memo keeps."""
    readings = read_log_file(file.path, text) if file.is_log else [read_record(file.path, text)]
    if kep_yaml is not None:
        readings = [with_kep_fields(each, kep_yaml) for each in readings[:1]]
    return [each.model_dump(mode="json", exclude_defaults=True) for each in readings]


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
