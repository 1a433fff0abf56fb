"""Tells a decision's id at the start of a comment from the first word of a sentence."""

import re
from contextlib import suppress

from council.app.log.read import Log, UnknownDecision

_DATED_ID = re.compile(r"\d{4}-\d\d-\d\d-[a-z0-9-]+")
_LAST_AS_A_WORD = re.compile(
    r"last\s+(?:night|time|week|weekend|month|quarter|year|sprint|release|[a-z]+day)\b", re.I
)


def split_reference(log: Log, text: str, own: str | None) -> tuple[str | None, str]:
    """The decision that the text begins with, or else `own`, and the rest of the text."""
    word, rest = first_word(text)
    name = word.strip("`")
    if name.lower() == "last":
        is_id = word != name or not rest or not (own or _LAST_AS_A_WORD.match(text))
    else:
        is_id = bool(name) and (not own or _can_only_be_an_id(log, name))
    if not is_id:
        return own, text
    endings = [each.id for each in log.decisions if each.id.endswith(f"-{name}")]
    if own and len(endings) == 1:
        return endings[0], rest
    with suppress(UnknownDecision):  # a revisit can still restore one that a revert deleted
        return log.find(name).id, rest
    return name, rest


def first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = (*text.split(maxsplit=1), "", "")
    return first, rest


def _can_only_be_an_id(log: Log, name: str) -> bool:
    """A dated id, an id's last six characters, a record's path or a numbered ADR's file name."""
    return bool(_DATED_ID.fullmatch(name)) or any(
        name in (each.id, each.path, f"{each.path}/README.md")
        or (not each.adr and name == each.id[-6:])
        or (name[0].isdigit() and each.id.endswith(f"/{name}"))
        for each in log.decisions
    )
