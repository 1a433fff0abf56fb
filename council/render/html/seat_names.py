"""Calls each seat by a name that a reader knows: a short one, and never its blind label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from council.model.entry import Entry
from council.model.labels import without_labels
from council.model.seat import SeatInfo
from council.model.text import slug
from council.model.walk import rewritten
from council.privacy.screen import QUOTING_FIELDS

_LONG_NAME = 16
_MODEL_SUFFIX = re.compile(r"(?:[-:](?:instruct|latest|free|\d{8}))+$", re.IGNORECASE)


def short_names(seats: Iterable[SeatInfo]) -> dict[str, str]:
    """Shortens each long name that was made from a model's id, unless two would then be alike."""
    shown = {seat.name: _short_name(seat) for seat in seats}
    uses = Counter(shown.values())
    return {name: short for name, short in shown.items() if short != name and uses[short] == 1}


def as_displayed(entries: Sequence[Entry]) -> list[Entry]:
    """The entries with short names throughout, and a seat's name for each "Opinion A"."""
    named = [without_labels(entry) for entry in entries]
    seats = (seat for x in entries for seat in (*x.meta.panel, x.meta.outside_chair) if seat)
    if not (names := short_names(seats)):
        return named
    long_name = re.compile(rf"(?<![\w/-])(?:{'|'.join(map(re.escape, names))})(?![\w/-])")

    def shortened(text: str, holder: Any, field: str) -> str:
        if field in QUOTING_FIELDS or field == "model":
            return text
        return long_name.sub(lambda found: names[found[0]], text)

    return rewritten(named, shortened, every_field=True)


def _short_name(seat: SeatInfo) -> str:
    if not seat.model or len(seat.name) <= _LONG_NAME:
        return seat.name
    if seat.name not in (slug(f"{seat.provider} {seat.model}"), slug(seat.model)):
        return seat.name
    return _MODEL_SUFFIX.sub("", seat.model.rpartition("/")[2]) or seat.name
