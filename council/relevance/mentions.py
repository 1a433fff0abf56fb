"""Finds the paths and identifiers that a record names, and whether it relies on each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from council.adrs.mentions import mentions_in
from council.relevance.passages import Passage, sentences_of

Use = Literal["decision", "prose", "example", "background", "aside", "outgoing"]
"""How a record uses a name. `background` is how things stood before it; `aside` is a rejected
option or a link to a fixed version; `outgoing` is what it removes, replaces or forbids."""

_USES: tuple[Use, ...] = ("outgoing", "decision", "prose", "example", "background", "aside")
_MOST_MENTIONS = 600
CODE_SPAN = re.compile(r"`+([^`\n]{1,200})`+")
_URL = re.compile(r"\w{2,10}://[^\s)>\]]+")
_FIXED_VERSION = re.compile(r"/(?:blob|tree)/(?!(?:main|master|develop|trunk|HEAD)/)[^\s)>\]]+")
_AS_IT_STOOD = re.compile(
    r"(?i)\b(?:currently|today|at present|previously|originally|used to be)\b"
)
_WORD = re.compile(r"(?<![\w-])[A-Za-z_]\w{3,59}(?![\w-])", re.ASCII)
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z\d]")
_SIGN_OF_A_NAME = re.compile(r"[`/\\_]|\.\w|file|(?<=\w)[A-Z]")  # most prose has none
_REMOVING = (
    r"remov(?:e[sd]?|ing|al)|delet(?:e[sd]?|ing|ion)|drop(?:s|ped|ping)?|deprecat\w+|retir\w+"
    r"|replac(?:e[sd]?|ing|ement)|renam\w+|supersed\w+|eliminat\w+|split(?:s|ting)?|merg(?:e|ed|ing)"
    r"|supprim\w+|remplac\w+|entfern\w+|ersetz\w+|elimin\w+|reemplaz\w+|substitu\w+"
)
# What follows one of these is on its way out, up to a word that introduces its successor.
_OUTGOING_AFTER = re.compile(
    rf"(?i)(?<!not )(?<!never )\b(?:(?:{_REMOVING}|get rid of|instead of|rather than|in place of"
    r"|no longer|(?:mov|migrat|switch)\w+ (?:\w+ )?from|away from|stop using|phase out|avoid"
    r"|(?:do not|don't|never|must not) (?:use|bring back|reintroduce))\b(?! (?:by|with|to|into)\b)"
    r"(.*?)(?=\b(?:with|by|to|into|in favou?r of|from|in|so|because|use|par|durch|por)\b|→|->|$)"
    r"|(?:old|legacy|former(?:ly)?|previous(?:ly)?|obsolete)\b(\W+\S+))"
)
_OUTGOING_BEFORE = re.compile(
    rf"(?i)\b(?:is|are|be|been|was|were|gets?) (?:\w+ )?(?:{_REMOVING}|gone|obsolete)\b"
    rf"|\b(?:go(?:es)? away|becomes?|no longer (?:exists?|needed|used))\b|→|\s->\s"
    r"|削除|廃止|删除|移除"
    rf"|[(|:\u2014-] ?\**(?:removed|deleted|deprecated|renamed|replaced)\b"
)
_REPLACES = re.compile(rf"(?i)\b(?:{_REMOVING}|instead|migrat\w+|switch\w*|mov(?:e|ing))\b")
_OUTGOING_HEADING = re.compile(r"(?i)\b(?:remov|delet|deprecat|retir)(?:ed?|als?|ions?)\W*$")


class Mention(NamedTuple):
    name: str
    is_path: bool
    line: int
    use: Use


def mentions_of(passages: list[Passage]) -> list[Mention]:
    """Each name once, at the line of its firmest use."""
    found: dict[str, list[Mention]] = defaultdict(list)
    lead_in = ""  # "We remove these:" applies to the list that follows it
    for passage in passages:
        rows = enumerate(passage.rows, passage.line)
        named = [(n, row, each) for n, row in rows for each in _names_in(row, passage.is_code)]
        outgoing = _outgoing_text(passage, lead_in) if named else ""
        for line, row, (name, is_path) in named:
            use = "outgoing" if has_name(outgoing, name) else _use(passage, row, name)
            found[name].append(Mention(name, is_path, line, use))
        if passage.rows[0].lstrip()[:2] not in ("- ", "* ", "+ "):
            lead_in = passage.rows[-1] if passage.rows[-1].rstrip("*").endswith(":") else ""
    firmest = [min(each, key=lambda x: _USES.index(x.use)) for each in found.values()]
    if firmest and not _moves_on(passages, firmest):
        firmest = [x._replace(use="prose") if x.use == "background" else x for x in firmest]
    return sorted(firmest, key=lambda each: _USES.index(each.use))[:_MOST_MENTIONS]


def _names_in(row: str, is_code: bool) -> Iterator[tuple[str, bool]]:
    """A single capitalised word is an identifier only where it is marked as code."""
    if not _SIGN_OF_A_NAME.search(row):
        return
    paths = mentions_in(row)
    yield from ((path, True) for path in paths)
    row = _URL.sub(" ", row)
    marked = set() if is_code else set(_WORD.findall(" ".join(CODE_SPAN.findall(row))))
    in_paths = {word for path in paths if "/" in path for word in _WORD.findall(path)}
    for word in _WORD.findall(row):
        is_type = word in marked and word.istitle()
        if (is_type or _COMPOUND.search(word)) and word not in in_paths:
            yield word, False


def _moves_on(passages: list[Passage], mentions: list[Mention]) -> bool:
    """Whether the record may leave its background behind, rather than decide something about it."""
    decided = [each.text for each in passages if each.part == "decision" or each.line == 1]
    names_other_code = any(each.use in ("decision", "prose", "example") for each in mentions)
    return names_other_code or any(map(_REPLACES.search, decided))


def _use(passage: Passage, row: str, name: str) -> Use:
    if passage.part == "alternative" or any(name in x for x in _FIXED_VERSION.findall(row)):
        return "aside"
    if passage.part == "context" or _AS_IT_STOOD.search(row):
        return "background"
    if passage.is_code:
        return "example"
    return "decision" if passage.part == "decision" else "prose"


def _outgoing_text(passage: Passage, lead_in: str) -> str:
    """The stretches of a passage that name what the record removes, replaces or forbids."""
    if passage.part == "alternative":
        return ""
    if passage.is_code:
        return "\n".join(row for row in passage.rows if row.startswith("-") and row[1:2] != " ")
    announced = _OUTGOING_BEFORE.search(lead_in) or any(
        found.end() == len(lead_in) for found in _OUTGOING_AFTER.finditer(lead_in)
    )
    if announced or _OUTGOING_HEADING.search(passage.heading):
        return passage.text
    stretches = []
    clauses = (each for whole in sentences_of(passage.text) for each in whole.split("; "))
    for clause in clauses:
        stretches += [found[1] or found[2] or "" for found in _OUTGOING_AFTER.finditer(clause)]
        if found := _OUTGOING_BEFORE.search(clause):
            stretches.append(clause[: found.start()])
    return "\n".join(stretches)


def has_name(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
