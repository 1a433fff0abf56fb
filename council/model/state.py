"""The state of each decision, replayed from its entries. Nothing here is ever stored."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import asdict, dataclass, field
from datetime import date as Date
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from itertools import pairwise

from council.model.adr import Adr, Status
from council.model.base import Confidence
from council.model.due import Alert, DueReason, alerts_of
from council.model.entry import STATUS_AFTER, Entry, MetaCore
from council.model.globs import matches
from council.model.synthesis import Assumption, Ruling, Tripwire


class EntrySummary(MetaCore):
    """As much of an entry as listing and replaying need."""

    path: str
    verdict: str | None = None
    confidence: Confidence | None = None
    ruling: Ruling | None = None
    recommendation: str = ""
    assumptions: list[Assumption] = []
    seats: list[str] = []
    embedded: bool = False  # every seat was the embedded model, so its prose is not evidence
    complete: bool = True

    @property
    def objects(self) -> bool:
        """Whether it is a verdict on a change that stops short of approving it."""
        return self.ballot == "change" and self.verdict != "approve"

    @classmethod
    def of(cls, entry: Entry) -> "EntrySummary":
        meta = entry.meta
        copied = ("verdict", "confidence", "ruling", "recommendation", "assumptions")
        return cls(
            **{name: getattr(meta, name) for name in MetaCore.model_fields},
            **{name: getattr(entry.synthesis, name) for name in copied if entry.synthesis},
            path=entry.path,
            seats=[seat.name for seat in meta.panel],
            embedded=bool(meta.panel) and all(seat.embedded for seat in meta.panel),
            complete=meta.complete,
        )


@dataclass
class Decision:
    id: str
    title: str
    path: str
    date: Date | None
    status: Status
    entries: list[EntrySummary] = field(default_factory=list)  # in causal order
    adr: Adr | None = None
    why_status: str = ""
    superseded_by: str | None = None
    merged: bool = False  # its change has reached the default branch
    # Empty until it is checked against the code. Settled reasons are among them.
    due_reasons: list[DueReason] = field(default_factory=list)

    @property
    def can_be_due(self) -> bool:
        """A proposed ADR can, since the code may have moved on without it."""
        return self.stands or bool(self.adr and self.status == "proposed")

    @property
    def alerts(self) -> list[Alert]:
        return alerts_of(self.entries, self.due_reasons)

    @property
    def stands(self) -> bool:
        if self.status == "unknown":
            return bool(self.adr and self.adr.statuses_unused)
        return self.status in ("accepted", "contested")

    @property
    def has_ended(self) -> bool:
        return self.status in ("rejected", "retired", "superseded")

    @property
    def label(self) -> str:
        """An ADR's number as people cite it, such as ADR-16; otherwise empty."""
        return self.adr.label if self.adr else ""

    @property
    def verdicts(self) -> list[EntrySummary]:
        return [entry for entry in self.entries if entry.verdict is not None]

    @property
    def latest(self) -> EntrySummary | None:
        """The newest entry that has a verdict."""
        return next((entry for entry in reversed(self.entries) if entry.verdict is not None), None)

    @property
    def operative(self) -> EntrySummary | None:
        """The verdict whose assumptions are watched. The embedded model's yields to any other."""
        trusted = (entry for entry in reversed(self.verdicts) if not entry.embedded)
        return next(trusted, self.latest)

    @cached_property
    def wires(self) -> list[tuple[Assumption, Tripwire]]:
        assumptions = verdict.assumptions if (verdict := self.operative) else []
        return [(each, wire) for each in assumptions for wire in each.tripwires]

    @property
    def change(self) -> EntrySummary | None:
        """For a decision on a change, the last deliberation on its diff."""
        reviews = [
            each for each in self.entries if each.kind == "decide" and each.ballot == "change"
        ]
        return reviews[-1] if reviews else None

    def advice_before(self, entry: EntrySummary | None = None) -> EntrySummary | None:
        """The verdict that people acted on: the last before `entry` and before any revisit."""
        advice = None
        for each in self.entries:
            if each is entry or (advice and each.kind == "revisit"):
                break
            advice = each if each.verdict is not None else advice
        return advice

    def newest(self, candidates: list[EntrySummary]) -> list[EntrySummary]:
        """Those of its entries that no other candidate follows, whatever the clocks said."""
        return _newest(self.entries, candidates)

    def earlier_ids(self, entry: EntrySummary) -> set[str]:
        """The ids of the entries that this one was written in knowledge of."""
        return _ancestors(self.entries, [entry])

    def as_json(self) -> dict[str, object]:
        latest = self.latest
        return {
            "id": self.id,
            "number": self.adr and self.adr.number,
            "title": self.title,
            "status": self.status,
            "date": self.date and self.date.isoformat(),
            "path": self.path,
            "verdict": latest and latest.verdict,
            "paths": self.paths,
            "superseded_by": self.superseded_by,
            "alerts": [asdict(alert) for alert in self.alerts],
            "source": "adr" if self.adr else "council",
        }

    @property
    def summary(self) -> str:
        """What was decided, in words that may be shown to a later panel."""
        if (verdict := self.operative) and not verdict.embedded:
            return verdict.recommendation
        return self.adr.summary if self.adr else ""

    @cached_property
    def paths(self) -> list[str]:
        return self.recorded_paths or (self.adr.paths if self.adr else [])

    @property
    def recorded_paths(self) -> list[str]:
        """The paths in its newest entry that has any, as opposed to those that an ADR names."""
        return next((entry.paths for entry in reversed(self.entries) if entry.paths), [])

    @property
    def review_by(self) -> Date | None:
        return next((each.review_by for each in reversed(self.entries) if each.review_by), None)

    def governs(self, path: str) -> bool:
        """Whether the path is among its paths, whatever the decision's status."""
        return any(matches(pattern, path) for pattern in self.paths)

    @property
    def heads(self) -> list[str]:
        """The entries that nothing follows yet: the parents of the next one."""
        followed = {parent for entry in self.entries for parent in entry.parents}
        return [entry.id for entry in self.entries if entry.id not in followed]


def replay(
    summaries: Iterable[EntrySummary], adrs: Iterable[Adr] = (), merged: Container[str] = ()
) -> list[Decision]:
    """Works out every decision's state, newest first. `merged` holds the ids of landed changes."""
    grouped: dict[str, dict[str, EntrySummary]] = defaultdict(dict)
    for summary in summaries:
        grouped[summary.decision][summary.id] = summary
    decisions = {adr.id: _from_adr(adr) for adr in adrs}
    for decision_id, entries in grouped.items():
        ordered = causal_order(entries)
        decision = decisions.setdefault(decision_id, _from_entries(ordered))
        decision.entries = ordered
        decision.merged = decision_id in merged
        _settle_status(decision)
    _apply_supersession(decisions)
    return sorted(decisions.values(), key=_age, reverse=True)


def causal_order(entries: dict[str, EntrySummary]) -> list[EntrySummary]:
    """Sorts entries with parents first, whatever the authors' clocks said, and then by time."""
    by_time = sorted(entries.values(), key=lambda entry: (entry.time, entry.id))
    if all(later.parents == [earlier.id] for earlier, later in pairwise(by_time)):
        return by_time
    sorter = TopologicalSorter(
        {key: entries.keys() & entry.parents for key, entry in entries.items()}
    )
    try:
        sorter.prepare()
    except CycleError:  # only an edited record can have one
        return by_time
    ready: list[tuple[float, str]] = []
    ordered = []
    while sorter.is_active():
        for key in sorter.get_ready():
            heappush(ready, (entries[key].time.timestamp(), key))
        ordered.append(entries[heappop(ready)[1]])
        sorter.done(ordered[-1].id)
    return ordered


def _from_adr(adr: Adr) -> Decision:
    return Decision(
        adr.id, adr.title, adr.path, adr.date, adr.status, [], adr, "", adr.superseded_by
    )


def _from_entries(entries: list[EntrySummary]) -> Decision:
    first = entries[0]
    return Decision(first.decision, first.title, first.path, first.time.date(), "proposed")


def _settle_status(decision: Decision) -> None:
    entries = decision.entries
    rulings = _newest(entries, [entry for entry in entries if entry.kind in STATUS_AFTER])
    if rulings:
        last = rulings[-1]
        decision.status = STATUS_AFTER[last.kind]
        verb = "recorded" if last.kind == "record" else decision.status
        decision.why_status = f"{verb} by {last.author}"
    elif decision.merged:
        decision.status, decision.why_status = "accepted", "its change was merged"

    if len({STATUS_AFTER[entry.kind] for entry in rulings}) > 1:
        decision.status, decision.why_status = "contested", "concurrent rulings disagree"
    elif decision.status not in ("rejected", "retired", "superseded") and len(entries) > 1:
        _contest_unruled_verdicts(decision, rulings)


def _contest_unruled_verdicts(decision: Decision, rulings: list[EntrySummary]) -> None:
    ruled_on = _ancestors(decision.entries, rulings) | {entry.id for entry in rulings}
    newest = _newest(decision.entries, decision.verdicts)
    unruled = [entry for entry in newest if entry.id not in ruled_on]
    if len({entry.verdict for entry in unruled}) > 1:
        decision.status, decision.why_status = "contested", "concurrent verdicts disagree"
    elif decision.status != "proposed" and _reversals(decision.verdicts) - ruled_on:
        decision.status = "contested"
        decision.why_status = "a revisit reversed it and nobody has ruled"


def _reversals(verdicts: list[EntrySummary]) -> set[str]:
    """The ids of the entries that reversed the decision, unless a nudge has corrected them."""
    corrected = {old.id for old, new in pairwise(verdicts) if new.kind == "nudge" and new.ruling}
    return {entry.id for entry in verdicts if entry.ruling == "reversed"} - corrected


def _newest(entries: list[EntrySummary], candidates: list[EntrySummary]) -> list[EntrySummary]:
    """The candidates that no other candidate descends from."""
    if len(candidates) < 2:
        return candidates
    known = _ancestors(entries, candidates)
    return [entry for entry in candidates if entry.id not in known] or candidates


def _ancestors(entries: list[EntrySummary], start: list[EntrySummary]) -> set[str]:
    parents = {entry.id: entry.parents for entry in entries}
    found: set[str] = set()
    pending = [parent for entry in start for parent in entry.parents]
    while pending:
        if (key := pending.pop()) not in found:
            found.add(key)
            pending.extend(parents.get(key, ()))
    return found


def _apply_supersession(decisions: dict[str, Decision]) -> None:
    """Marks decisions as superseded, once their successor has been adopted."""
    adopted = [each for each in decisions.values() if each.stands or each.status == "retired"]
    for successor in adopted:
        for entry in successor.entries:
            for key in entry.supersedes:
                if (old := decisions.get(key)) and old is not successor:
                    old.status, old.superseded_by = "superseded", successor.id
                    old.why_status = f"superseded by {successor.id}"


def _age(decision: Decision) -> tuple[Date, float, str]:
    started = decision.entries[0].time.timestamp() if decision.entries else 0
    return decision.date or Date.min, started, decision.id
