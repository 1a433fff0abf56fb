"""Splits a file that holds a whole log of decisions, such as DECISIONS.md, into its records."""

import re
from collections import Counter
from collections.abc import Iterator

from council.adrs.dates import date_in
from council.adrs.fields import fields_of, label_of
from council.adrs.headings import CONTEXT, DECISION, heading_key
from council.adrs.markup import plain
from council.adrs.outline import Outline, Section, outline
from council.adrs.parse import read_record, section_named
from council.adrs.reading import Reading
from council.model.text import slug

_NUMBERED = re.compile(
    r"(?i)\W{0,4}(?:(?:adr|ad|dr|dec|decision|d)[ #_-]{0,2}(\d{1,5})\b(?![-.]\d)"
    r"|(\d{1,4})(?:[.:)]| [-\u2013\u2014])\s)[\s:.)\]|\uff1a\u2013\u2014·-]*"
)
_DATE = re.compile(r"[\s(\[]*\d{4}-\d\d-\d\d[)\]]?[\s:|\u2013\u2014·-]*")
_ABOUT_THE_LOG = re.compile(
    r"(?:.* )?(?:template|format|index|legend|contents|conventions)|status (?:values|flow)"
    r"|(?:how to|adding|creating|about|see also|open questions|introduction|overview|purpose).*"
    r"|references|notes|.*\b(?:x{3,}|n{3,}|yyyy)\b.*"
)
_PLACEHOLDER = re.compile(r"[\[{<].*[\]}>]|(?i:(?:decision |short )?title)")
_LINK_TO_A_RECORD = re.compile(r"\]\([^()\s]*\d{3}[^()\s]*\.(?:md|rst|adoc)\)")


def read_log_file(path: str, text: str) -> list[Reading]:
    """Reads each record of the log. A file that only indexes other files has none."""
    sections, lines = outline(path, text).sections, text.split("\n")
    readings = []
    anchors: Counter[str] = Counter()
    for index in _record_headings(sections, is_index=bool(_LINK_TO_A_RECORD.search(text))):
        heading, end = plain(sections[index].heading), _end_of(sections, index)
        first = sections[index].line
        last = sections[end].line - 1 if end < len(sections) else len(lines)
        reading = read_record(path, "\n".join(lines[first - 1 : last]))
        numbered = _NUMBERED.match(_DATE.sub(" ", heading).strip())
        number = int(numbered[1] or numbered[2]) if numbered else None
        title = _DATE.sub(" ", heading).strip()[numbered.end() if numbered else 0 :] or heading
        if _PLACEHOLDER.fullmatch(title):
            continue
        # A number outlives a change of title, so entries that refer to the record keep it.
        anchor = f"adr-{number}" if number is not None else slug(heading, 60) or "record"
        anchors[anchor] += 1
        own = {
            "title": title,
            "number": number,
            "anchor": anchor if anchors[anchor] == 1 else f"{anchor}-{anchors[anchor]}",
            "lines": (first, last),
            "date": reading.date or date_in(heading),
            "summary": reading.summary or plain(" ".join(sections[index].lines[:20])),
        }
        readings.append(reading.model_copy(update=own))
    return readings


def _record_headings(sections: list[Section], is_index: bool) -> list[int]:
    """Picks the headings that start records, going by the surest sign that the file has."""
    possible = list(_possible_headings(sections))
    numbered = [i for i in possible if _NUMBERED.match(_DATE.sub(" ", plain(sections[i].heading)))]
    dated = [i for i in possible if _DATE.search(sections[i].heading)]
    labelled = [i for i in possible if _states_a_decision(sections, i)]
    topics = [] if is_index else [i for i in possible if i > 1 and any(sections[i].lines)]
    signs = [[i for i in numbered if i in labelled], labelled, numbered, dated, topics]
    if not (surest := next(filter(None, signs), [])):
        return []
    level = min(sections[i].level for i in surest)
    records = {*numbered, *dated, *labelled, *surest}
    return [i for i in sorted(records) if sections[i].level == level]


def _possible_headings(sections: list[Section]) -> Iterator[int]:
    """Leaves out a record's own parts, and whatever the file says about itself."""
    skipped_until = 1
    for index, section in enumerate(sections):
        key = heading_key(section.heading)
        if index < skipped_until or label_of(key) or CONTEXT.fullmatch(key):
            continue
        if _ABOUT_THE_LOG.fullmatch(key) and not _is_own_title(section.heading):
            skipped_until = _end_of(sections, index)
        elif key not in ("decision", "decisions", "decision log", "rationale"):
            yield index


def _is_own_title(heading: str) -> bool:
    """Whether it is a real record's heading, as "ADR-4: Use one date format" is."""
    numbered = _NUMBERED.match(plain(heading))
    return bool(numbered and int(numbered[1] or numbered[2])) or len(heading.split()) > 4


def _states_a_decision(sections: list[Section], index: int) -> bool:
    """Whether the section itself, or a heading right below it, has a status or a decision."""
    section = sections[index]
    below = sections[index + 1 : _end_of(sections, index)]
    keys = [heading_key(each.heading) for each in below if each.level == section.level + 1]
    if any(label_of(key) == "status" or key == "decision" for key in keys):
        return True
    alone = Outline([], [Section("", 0), Section("", section.level, section.lines)])
    return bool(fields_of(alone)["status"] or section_named(alone, DECISION))


def _end_of(sections: list[Section], index: int) -> int:
    """The index of the first later section that is not inside this one."""
    later = range(index + 1, len(sections))
    return next((i for i in later if sections[i].level <= sections[index].level), len(sections))
