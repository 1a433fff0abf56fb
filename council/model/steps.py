"""What happened to a decision from one of its verdicts to another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from council.model.entry import STATUS_AFTER, Entry
from council.model.synthesis import AssumptionCheck


@dataclass(frozen=True)
class Steps:
    start: Entry
    entries: Sequence[Entry]  # those after `start`, of which the last is the other verdict
    before: Sequence[Entry] = ()  # later verdicts repeat their notes, which are then no news

    @classmethod
    def between(cls, then: Entry, now: Entry, timeline: Sequence[Entry]) -> Self:
        """Runs from the older verdict to the newer, whichever is named first."""
        places = {entry.meta.id: place for place, entry in enumerate(timeline)}
        if now.meta.id not in places:
            return cls(then, [now])
        first, last = places.get(then.meta.id, -1), places[now.meta.id]
        if first > last:
            return cls(now, [*timeline[last + 1 : first], then], timeline[:last])
        later = [*timeline[first + 1 : last], now] if first < last else []
        return cls(then, later, timeline[: max(first, 0)])

    @property
    def verdicts(self) -> list[Entry]:
        return [entry for entry in (self.start, *self.entries) if entry.synthesis]

    @property
    def corrections(self) -> list[str]:
        return list(dict.fromkeys(e.meta.text for e in self.entries if e.meta.kind == "nudge"))

    @property
    def events(self) -> list[str]:
        """What people said and what git showed, in sentences, oldest first."""
        known = {text for entry in (*self.before, self.start) for text in _reported(entry)}
        told = (
            text
            for entry in self.entries
            for text in _reported(entry)
            if entry.meta.text or text not in known
        )
        return list(dict.fromkeys(told))

    @property
    def judged(self) -> dict[str, AssumptionCheck]:
        """The last judgement of each assumption, by the assumption's text."""
        found: dict[str, AssumptionCheck] = {}
        for entry in self.verdicts[1:]:
            if earlier := entry.earlier_among(self.verdicts):
                assumed = [each.text for each in earlier.verdict.assumptions]
                texts = dict(enumerate([*assumed, *entry.meta.claims], 1))
                checks = entry.verdict.assumption_checks
                found |= {texts[each.number]: each for each in checks if each.number in texts}
        return found


def _reported(entry: Entry) -> list[str]:
    meta = entry.meta
    said = f": {meta.text}" if meta.text else "."
    if meta.kind == "nudge":
        return [f"The panel was told{said}"]
    if meta.kind == "outcome":
        return [f"The outcome was {meta.rating}{said}"]
    if meta.kind in STATUS_AFTER:
        return [f"{meta.author} {STATUS_AFTER[meta.kind]} it{said}"] if meta.text else []
    notes = [item.excerpt for item in meta.evidence if item.kind == "note" and item.excerpt]
    facts = [fact.text for fact in meta.facts if fact.kind == "since" and fact.commit]
    return [*(f"The team noted: {note}" for note in notes), *facts]
