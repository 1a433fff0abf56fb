"""Keeps, of the files that were read, those that are ADRs, and links their successors."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from council.adrs.dates import date_in
from council.adrs.layout import Candidate, Name, Proof
from council.adrs.mentions import MentionResolver
from council.adrs.reading import Reading
from council.adrs.sources import Source
from council.adrs.succession import ReferenceResolver
from council.model.adr import Adr

_HIGHEST_NUMBER = 99_999

_Read = tuple[Candidate, Reading]


def adrs_among(
    source: Source, records: str, files: list[tuple[Candidate, list[Reading]]]
) -> list[Adr]:
    """`records` is the folder of council's own entries."""
    read = [(_as_record(file, each), each) for file, readings in files for each in readings]
    originals = _without_exports(source, records, _without_stubs(read))
    return _linked_adrs(source, _records_among(originals))


def _as_record(file: Candidate, reading: Reading) -> Candidate:
    """One record of a log file goes by its own number and heading, not by the file's name."""
    if not reading.anchor:
        return file
    name = Name(reading.title, reading.anchor, reading.number, "")
    return replace(file, name=name, anchor=reading.anchor)


def _without_stubs(read: list[_Read]) -> list[_Read]:
    """Drops files that only include another record, as documentation sites keep them."""
    originals = {posixpath.basename(each.path) for each, reading in read if not reading.includes}
    return [
        (each, reading)
        for each, reading in read
        if originals.isdisjoint(map(posixpath.basename, reading.includes))
    ]


def _without_exports(source: Source, records: str, read: Collection[_Read]) -> list[_Read]:
    """Drops council's exports, unless the original is gone or a copy starts a new record."""
    logged = source.folders_in(records) if any(each.exported_from for _, each in read) else ()
    exports, seen = set(), set()
    for each, reading in sorted(read, key=lambda pair: pair[1].edited_since_export):
        if not (original := posixpath.basename(reading.exported_from or "")):
            continue
        place = (posixpath.dirname(each.path), original)
        copied = reading.edited_since_export and place in seen
        if not copied and original in logged:
            exports.add(each.path)
        seen.add(place)
    return [pair for pair in read if pair[0].path not in exports]


def _records_among(read: list[_Read]) -> list[_Read]:
    """Keeps the files that read as records, and the rest of a series in which most do."""
    balance: Counter[str] = Counter()
    for each, reading in read:
        if each.name.number:
            balance[each.home] += 1 if _is_record(each, reading) else -1
    return [
        (each, reading)
        for each, reading in read
        if _is_record(each, reading) or (each.in_series and balance[each.home] > 0)
    ]


def _is_record(candidate: Candidate, reading: Reading) -> bool:
    if reading.titled_template and not candidate.name.number:
        return False
    if candidate.proof is Proof.BOTH:
        states_status = reading.status != "unknown" or (reading.status_text and reading.date)
        return bool(states_status) and reading.decides
    return candidate.proof is Proof.NOTHING or bool(reading.status_text) or reading.decides


def _linked_adrs(source: Source, records: list[_Read]) -> list[Adr]:
    references = ReferenceResolver(each for each, _ in records)
    mentions = MentionResolver(source.files)
    own = {each.path for each, _ in records}
    claimed = {
        references.follow(each, reference): each.id
        for each, reading in records
        for reference in reading.predecessors
        if reading.status not in ("proposed", "rejected")
    }
    unused = _homes_without_statuses(records)
    adrs = []
    for each, reading in records:
        named = (references.follow(each, reference) for reference in reading.successors)
        successor = next(filter(None, named), claimed.get(each.id))
        adr = Adr(
            path=each.path,
            anchor=each.anchor,
            lines=reading.lines,
            label=_label(each),
            title=reading.title or _title_from(each),
            status=reading.status,
            status_text=reading.status_text,
            date=reading.date or date_in(each.name.text),
            summary=reading.summary,
            paths=sorted(mentions.paths(each.path, reading.mentions) - own),
            superseded_by=successor if reading.status == "superseded" else None,
            statuses_unused=each.home in unused and not reading.status_text,
        )
        adrs.append(adr)
    return adrs


def _homes_without_statuses(records: list[_Read]) -> set[str]:
    """Finds the folders in which under a fifth of the records say accepted or proposed.

    A team that writes no statuses may still mark a record as superseded.
    """
    sizes = Counter(each.home for each, _ in records)
    stated = Counter(x.home for x, reading in records if reading.status in ("accepted", "proposed"))
    return {home for home, size in sizes.items() if stated[home] < size / 5}


def _label(candidate: Candidate) -> str:
    """The record's number as people cite it, such as ADR-16. A date is no number."""
    name = candidate.name
    if name.number is None or name.number > _HIGHEST_NUMBER or date_in(name.text):
        return ""
    series = re.search(r"(?i)\b(pep|kep|rfc)s?\b", f"{name.key} {candidate.home}")
    in_rfc_layout = candidate.home == "text"
    return f"{series[1].upper() if series else 'RFC' if in_rfc_layout else 'ADR'}-{name.number}"


def _title_from(candidate: Candidate) -> str:
    name = candidate.name.text
    words = re.sub(r"(?i)^(?:.*?adr\D{0,14})?\d[\d._ -]*", "", name, count=1) or name
    words = re.sub(r"[-_]+", " ", words).strip()
    return words[:1].upper() + words[1:]
