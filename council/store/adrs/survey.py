"""Reads every file that may be a record, and sets the records against each other."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from council.model.adr import Adr
from council.model.entry import Damage
from council.store.adrs.cache import Reading
from council.store.adrs.layout import Candidate, Proof, candidates, declared_folders
from council.store.adrs.sources import Gone, Source, Unreadable


@dataclass
class Survey:
    adrs: list[Adr] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    homes: set[str] = field(default_factory=set)  # the folders where a new record may appear


def survey(
    source: Source, records: str, extra_folders: Sequence[str], known: Mapping[str, Reading]
) -> Survey:
    """`known` holds earlier readings, which are used where their stamps still hold."""
    records = posixpath.normpath(records)
    declared, damage = declared_folders(source, extra_folders)
    possible = candidates(source.files, records, declared)
    found = Survey(damage=damage, homes=declared | {posixpath.dirname(c.path) for c in possible})
    found.homes |= {each.home for each in possible}
    source.prepare(each.path for each in possible)
    for each in possible:
        try:
            found.readings[each.path] = _reading(source, each.path, known.get(each.path))
        except Gone:
            continue
        except Unreadable as error:
            if each.proof is not Proof.STATUS_AND_DECISION:
                found.damage.append(Damage(each.path, error.message))

    logged = {posixpath.basename(f) for f in source.folders if f.startswith(f"{records}/")}

    def is_copy(decision: str | None) -> bool:
        return bool(decision and (decision in logged or source.is_folder(f"{records}/{decision}")))

    read = [(each, found.readings[each.path]) for each in possible if each.path in found.readings]
    read = [(each, reading) for each, reading in read if not is_copy(reading.exported_from)]
    if proven := [(each, reading) for each, reading in read if _is_record(each, reading)]:
        found.adrs = _related(source, sorted(proven, key=lambda pair: pair[0].path))
    found.damage.sort(key=lambda each: each.path)
    return found


def _reading(source: Source, path: str, earlier: Reading | None) -> Reading:
    stamp = source.stamp(path)
    if earlier and stamp and earlier.stamp == stamp:
        return earlier

    from council.store.adrs.parse import read_record

    return read_record(path, source.text(path)).model_copy(update={"stamp": stamp})


def _is_record(candidate: Candidate, reading: Reading) -> bool:
    signs = (bool(reading.status_text), reading.decides)
    if candidate.proof is Proof.STATUS_AND_DECISION:
        return all(signs)
    return candidate.proof is Proof.NOTHING or any(signs)


def _related(source: Source, records: list[tuple[Candidate, Reading]]) -> list[Adr]:
    from council.store.adrs.dates import date_in
    from council.store.adrs.mentions import Resolver
    from council.store.adrs.succession import Directory
    from council.store.adrs.vocabulary import status_of

    directory, resolver = Directory(each for each, _ in records), Resolver(source)
    statuses = {each.path: status_of(reading.status_text) for each, reading in records}
    claimed = {
        directory.follow(each, reference): each.path
        for each, reading in records
        for reference in reading.predecessors
        if statuses[each.path] not in ("proposed", "rejected")
    }
    adrs = []
    for each, reading in records:
        named = (directory.follow(each, reference) for reference in reading.successors)
        successor = next(filter(None, named), claimed.get(each.path))
        adr = Adr(
            path=each.path,
            title=reading.title or _title_from(each),
            status=statuses[each.path],
            status_text=reading.status_text,
            date=reading.date or date_in(each.name.text),
            summary=reading.summary,
            paths=resolver.paths(each.path, each.home, reading.mentions),
            superseded_by=successor if statuses[each.path] == "superseded" else None,
        )
        adrs.append(adr)
    return adrs


def _title_from(candidate: Candidate) -> str:
    name = candidate.name.text
    words = re.sub(r"(?i)^(?:.*?adr\D{0,14})?\d[\d._ -]*", "", name, count=1) or name
    words = re.sub(r"[-_]+", " ", words).strip()
    return words[:1].upper() + words[1:]
