"""Replaces the blind labels of opinions, such as "Opinion A", with the names of their seats."""

import re
from dataclasses import replace
from typing import Any

from council.model.entry import Entry
from council.model.walk import rewritten, texts_in

# A verdict, an option or a tripwire may say "Seat A" too, and mean something else.
_PROSE = {
    *("consensus", "divergence", "pros", "cons", "risks", "recommendation", "next_step"),
    *("evidence_needed", "hindsight_reason", "reason", "challenge"),
}
_CODE = r"```.*?```|`[^`\n]+`"
_AND = r"(?:,? and |,? or |, | ?& ?|/)"


def without_labels(entry: Entry) -> Entry:
    """Reviewers and the chair know the opinions only by letter, and sometimes say so."""
    seats = {x.label: x.seat for x in entry.opinions if re.fullmatch("[a-z]", x.label)}
    said = "\n".join(texts_in((entry.synthesis, entry.reviews)))
    if not seats or not any(word in said for word in ("pinion", "eviewer", "Seat", "seat")):
        return entry
    capital = f"[{''.join(seats).upper()}]\\b"
    letter = f"(?i:{capital})"
    mention = re.compile(
        rf"{_CODE}|\b(?:[Oo]pinions (?P<several>{letter}(?:{_AND}{letter})*)"
        rf"|(?:[Oo]pinion|[Rr]eviewer|[Ss]eat)s? (?P<capitals>{capital}(?:{_AND}{capital})*)"
        # "In my opinion a cache is wrong" names nobody.
        rf"|(?<![Mm]y )(?<![Oo]ur )(?<![Ii]ts )(?<!heir )[Oo]pinion (?P<one>{letter}))",
        re.DOTALL,
    )

    def seats_named(found: re.Match[str]) -> str:
        if not found.lastgroup or found[0].lower() in entry.meta.question.lower():
            return found[0]
        return re.sub(rf"\b{letter}", lambda label: seats[label[0].lower()], found[found.lastgroup])

    def named(text: str, holder: Any, field: str) -> str:
        return mention.sub(seats_named, text) if field in _PROSE else text

    synthesis, reviews = rewritten((entry.synthesis, entry.reviews), named)
    return replace(entry, synthesis=synthesis, reviews=reviews)
