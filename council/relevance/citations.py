"""Recognises the citation of a decision in a comment or a commit message."""

import re

from council.model.state import Decision
from council.source.kinds import folder_of, name_of

_SERIES = ("adr", "rfc", "pep", "kep")
CITING_WORDS = (*_SERIES, "decision")  # a commit message without one of these is not searched
# One pattern a series, because a pattern that starts with fixed text is searched far faster.
_BY_NUMBER = {
    series: re.compile(rf"{series}(?<![a-z]{series})s?[ #_/(:-]{{0,3}}(\d{{1,5}})(?!\d)".encode())
    for series in _SERIES
}
_BY_FILE_NAME = re.compile(rb"\d\d[-_][a-z][a-z\d]*+(?:[-_][a-z\d]++)++")


def citations_in(text: bytes) -> set[str]:
    """Keys such as `adr-16`, and anything shaped like a record's file name or id."""
    lower = text.lower()
    found = {name.decode() for name in _BY_FILE_NAME.findall(lower)}
    for series, pattern in _BY_NUMBER.items():
        found.update(f"{series}-{int(number)}" for number in pattern.findall(lower))
    return found


def citation_keys(decision: Decision) -> set[str]:
    """The keys that stand for a decision: its number, and its file's name or its id."""
    adr = decision.adr
    name = name_of(decision.path if adr else decision.id).lower()
    if name.partition(".")[0] in ("readme", "index"):
        name = name_of(folder_of(decision.path)).lower()
    keys = {each.decode() for each in _BY_FILE_NAME.findall(name.encode())}
    return keys | {adr.label.lower()} if adr and adr.label else keys
