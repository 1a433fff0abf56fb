"""Reads one record's title, status, date and decision."""

import re
from collections.abc import Iterator
from datetime import date as Date
from urllib.parse import unquote

from council.adrs.dates import date_in
from council.adrs.fields import Fields, fields_of, label_of
from council.adrs.headings import CONTEXT, DECISION, GIST, heading_key
from council.adrs.markup import plain
from council.adrs.mentions import mentions_in
from council.adrs.outline import Outline, Section, outline
from council.adrs.reading import Reading
from council.adrs.status import BULLET, current_status, is_partial, status_of, unquoted
from council.adrs.succession import references_in
from council.adrs.vocabulary import LABELS, SUCCEEDED, SUCCEEDS
from council.adrs.words import fold
from council.model.own_output import EXPORT_SEAL
from council.model.text import clip

_TITLE_CHARS = 200
_STATUS_CHARS = 200
_SUMMARY_CHARS = 600
_NUMBERING = re.compile(
    r"(?i)^\[?(?:(?:architectur(?:e|al) )?decision(?: record)?|m?adr|kep)"
    r"[ #_:-]{0,3}\d[\d.-]{0,12}\]?"
    r"(?:[\s:.)|\uff1a\u2013\u2014-]+|$)"
    r"|^\[?(?:0\d{1,5}|\d{4}-\d\d-\d\d)\]?[\s:.)\u2013\u2014-]+"
    r"|^(?:[a-z]{1,12}-)?adr-(?:[a-z]{1,12}-)?\d{1,5}(?::| -)\s+"
    r"|^\d{1,5}(?:[.:)]| [-\u2013\u2014])\s+"
    r"|^(?:adr|architectur(?:e|al) decision record)(?:(?::| [-\u2013\u2014])\s+|$)"
)
_TEMPLATE_TITLE = re.compile(
    r"(?i)(?:decision record|adr) template$|^[\[{<]?(?:short )?title\b(?:$|[\]}>,]| of solved)"
)
_OPENING_SECTION = re.compile("summary|abstract|motivation|introduction")
_EMOJI = re.compile("^[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff ]+")
_STATUS_FOLDERS = (
    "accepted",
    "approved",
    "proposed",
    "draft",
    "drafts",
    "rejected",
    "superseded",
    "deprecated",
)
_NOT_PROSE = re.compile(
    r"\s*(?:\||!\[|\.\. |image::|include::|:[\w-]+:(?: |$)|\[[^\]]*\](?::|$)|\+-|#\+)"
)
_ALTERNATIVES = re.compile("alternative|options|questions|rejected")
_CHANGELOG = re.compile("change ?log|(?:revision )?history")
_NOBODY = re.compile(r"(?i)^(?:n/?a|none|tbd)\b")
_INCLUDE = re.compile(
    r"""(?m)^\W{0,4}(?:include::? ?|\{include\} |--8<-- "|\{% include\S* "?)([^\s\["]+)"""
)
_KEP_FIELD = re.compile(r"(?m)^([\w-]+):[ \t]*(.*(?:\n[ \t-]+.*)*)")
_UNTICKED = re.compile(r"\s*[-*+] \[ \]")
_STRUCK = re.compile(r"~~[^~]*~~|<(?:s|del)>[^<]*</(?:s|del)>")


def read_record(path: str, text: str) -> Reading:
    record = outline(path, text)
    fields = fields_of(record)
    status_lines = [_STRUCK.sub("", line) for line in fields["status"] if not _UNTICKED.match(line)]
    successors = _references(fields["successor"], status_lines, SUCCEEDED)
    status_text = current_status(status_lines) or _filed_under(path)
    if _references(fields["successor"], [], SUCCEEDED) and status_of(status_text) != "superseded":
        wording = BULLET.sub("", plain(fields["successor"][0]))
        wording = wording if SUCCEEDED.match(fold(wording)) else f"Superseded by {wording}"
        status_text = f"{status_text}; {wording}" if status_text else wording
    decision = section_named(record, DECISION)
    summary = _summary(decision) or _summary(section_named(record, GIST)) or _opening(record)
    mark = EXPORT_SEAL.read(text)
    return Reading(
        title=_title(record, fields),
        titled_template=any(_TEMPLATE_TITLE.search(each) for each in _titles(record, fields)[:1]),
        status=status_of(status_text),
        status_text=clip(status_text, _STATUS_CHARS),
        date=_date(record, fields),
        summary=summary,
        includes=[] if summary or status_text else _INCLUDE.findall(text),
        decides=bool(decision),
        mentions=mentions_in(text),
        successors=successors,
        predecessors=_references(fields["predecessor"], status_lines, SUCCEEDS),
        exported_from=unquote(mark.label) if mark else None,
        edited_since_export=bool(mark and mark.edited),
    )


def with_kep_fields(reading: Reading, kep_yaml: str) -> Reading:
    """Replaces what was read from the text with what `kep.yaml` declares."""
    uncommented = re.sub(r"(?m)(?:^|\s)#.*", "", kep_yaml)
    fields = {name: " ".join(value.split()) for name, value in _KEP_FIELD.findall(uncommented)}
    wording = unquoted(fields.get("status") or reading.status_text or "unknown")
    declared = {
        "title": unquoted(fields["title"]) if fields.get("title") else reading.title,
        "status": "proposed" if wording == "provisional" else status_of(wording),
        "status_text": wording,
        "date": date_in(fields.get("creation-date", "")) or reading.date,
        "successors": references_in(fields.get("superseded-by", "")),
        "predecessors": references_in(fields.get("replaces", "")),
    }
    return reading.model_copy(update=declared)


def _title(record: Outline, fields: Fields) -> str:
    """Returns the title, or "" if the record has none or kept its template's."""
    titles = (_NUMBERING.sub("", each, count=1) for each in _titles(record, fields))
    real = (each for each in titles if each and not _TEMPLATE_TITLE.search(each))
    return clip(next(real, ""), _TITLE_CHARS)


def _titles(record: Outline, fields: Fields) -> list[str]:
    """What may be the title, the likeliest first."""
    labelled = [unquoted(line) for line in fields["title"][:1]]
    first = heading_key(record.sections[1].heading) if record.sections[1:] else ""
    in_header = any(line.startswith("Title:") for line in record.sections[0].lines)
    if in_header or _OPENING_SECTION.fullmatch(first):  # as in a PEP or an RFC: no title heading
        return [plain(each) for each in labelled]
    headings = [
        section.heading
        for section in record.sections[1:3]
        if not label_of(section.heading.partition(":")[0])
        and not any(form.fullmatch(heading_key(section.heading)) for form in (CONTEXT, GIST))
        and heading_key(section.heading) not in ("decision", "decisions", "table of contents")
        and (section is record.sections[1] or section.level == 1)
    ]
    has_top_heading = any(section.level == 1 for section in record.sections[1:2])
    written = headings[:1] + labelled if has_top_heading else labelled + headings
    return [_EMOJI.sub("", plain(each)) for each in written]


def _filed_under(path: str) -> str:
    """Reads a status from the folder's name, for teams that keep `proposed/` and `accepted/`."""
    folder = path.rpartition("/")[0].rpartition("/")[2]
    return folder if folder.lower() in _STATUS_FOLDERS else ""


def _date(record: Outline, fields: Fields) -> Date | None:
    opening = [plain(line) for section in record.sections[:2] for line in section.lines[:6]]
    unlabelled = [line for line in opening if len(line) < 40]
    lines = [*fields["date"][:1], *fields["status"][:3], *fields["other date"][:1]]
    # A date beside a link to another record is that record's.
    written = [plain(line) for line in lines if not _names_another(line)]
    written += [line for line in unlabelled if not _names_another(line)]
    changes = [line for each in section_named(record, _CHANGELOG) for line in each.lines[:100]]
    first_change = min(filter(None, (date_in(line[:40]) for line in changes)), default=None)
    return next(filter(None, map(date_in, written)), first_change)


def _names_another(line: str) -> bool:
    text = fold(line)
    return bool(LABELS["successor"].search(text) or SUCCEEDS.search(text) or ".md" in text)


def _references(labelled: list[str], status_lines: list[str], verb: re.Pattern[str]) -> list[str]:
    """The other records that a label or a verb names, unless it is about only a part."""
    lines = [line for line in labelled[:1] if not (is_partial(line) or _NOBODY.match(line))]
    for line in status_lines:
        if (found := verb.search(fold(line))) and not is_partial(line):
            # In Japanese and Korean the other record stands before the verb.
            lines.append(line[found.start() :] if found[0].isascii() else line)
    return [reference for line in lines for reference in references_in(line)]


def section_named(record: Outline, name: re.Pattern[str]) -> list[Section]:
    """Finds the first section with such a heading, with its subsections."""
    chosen = list(_outside_alternatives(record))
    for number, section in chosen:
        is_title = number == 1 and section.level == 1 and len(section.heading.split()) > 2
        if not is_title and any(map(name.fullmatch, heading_key(section.heading).split(" - "))):
            rest = record.sections[number + 1 :]
            end = next((at for at, each in enumerate(rest) if each.level <= section.level), None)
            return [section, *rest[:end]]
    for _, section in chosen:  # a bold line may stand in for the heading
        for number, line in enumerate(section.lines):
            label, _, rest_of_line = line.removeprefix("- ").partition(":")
            is_label = label.startswith(("**", "__")) or label == "Decision"
            if is_label and name.fullmatch(heading_key(label)):
                lines = [rest_of_line.lstrip("*_"), *section.lines[number + 1 :]]
                return [Section(label, section.level, lines)]
    return []


def _outside_alternatives(record: Outline) -> Iterator[tuple[int, Section]]:
    """Skips the sections on rejected options, which may have a "Decision" of their own."""
    skipped_below = None
    for number, section in enumerate(record.sections):
        if skipped_below is None or section.level <= skipped_below:
            lost = number > 1 and _ALTERNATIVES.search(section.heading.lower())
            skipped_below = section.level if lost else None
            if not lost:
                yield number, section


def _summary(sections: list[Section]) -> str:
    text = ""
    for number, section in enumerate(sections):
        if number and len(text) > _SUMMARY_CHARS // 10 and not text.endswith(": "):
            break
        text += f"{plain(section.heading)}: " if number else ""
        for paragraph in "\n".join(filter(_is_prose, section.lines[:200])).split("\n\n"):
            if len(text) <= _SUMMARY_CHARS:
                text += plain(re.sub(r"(?m)^[ \t]{0,20}[*+] ", "- ", paragraph)) + " "
    return clip(text, _SUMMARY_CHARS)


def _is_prose(line: str) -> bool:
    return not _NOT_PROSE.match(line)


def _opening(record: Outline) -> str:
    """Returns the first passage of some length, for a record with no decision section."""
    passages = (_summary([each]) for each in record.sections[:12] if not label_of(each.heading))
    return next((text for text in passages if len(text) > 80), "")
