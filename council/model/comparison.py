"""Then against now: what differs between two verdicts, computed from their entries alone."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from datetime import date
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from council.model.entry import Entry
from council.model.synthesis import EarlierFinding, EarlierState, PooledFinding, Synthesis
from council.model.text import count, word_overlap

_SAME_WORDING = 0.6
_LONGEST_DIFFED = 2_000  # words; matching is quadratic
_PATHS_NAMED = 4

# "not raised again" is for two verdicts of which the later never ruled on the finding.
FindingState = EarlierState | Literal["new", "not raised again"]


class Words(NamedTuple):
    change: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Side:
    entry: str
    kind: str
    date: date
    verdict: str
    confidence: str
    vote: str


@dataclass(frozen=True)
class SeatChange:
    seat: str
    then: str | None  # None where the seat gave no opinion
    now: str | None
    moved_by: str


@dataclass(frozen=True)
class AssumptionChange:
    text: str
    # A revisit judges the first three; the rest only compare wording.
    state: Literal["held", "broken", "unknown", "kept", "dropped", "new"]
    reason: str = ""
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True)
class FindingChange:
    state: FindingState
    severity: str
    title: str
    place: str
    id: str = ""
    reason: str = ""  # the panel's, for its ruling
    cited: str = ""  # what shows the fix


@dataclass(frozen=True)
class Comparison:
    then: Side
    now: Side
    ruling: str | None
    code_changes: list[str]  # governed paths whose content differs, and those that tripped a wire
    panel_changes: list[str]
    correction: str
    seats: list[SeatChange]
    assumptions: list[AssumptionChange]
    findings: list[FindingChange]
    recommendation: list[Words]

    @property
    def causes(self) -> list[str]:
        """What could explain a difference, in sentences."""
        paths = self.code_changes
        more = f" and {count(len(paths) - _PATHS_NAMED, 'other')}" * (len(paths) > _PATHS_NAMED)
        named = ", ".join(paths[:_PATHS_NAMED])
        code = f"changed: {named}{more}" if paths else "it governs is the same"
        panel = f"changed: {'; '.join(self.panel_changes)}" if self.panel_changes else "is the same"
        told = [f"The panel was told: {self.correction}"] if self.correction else []
        return [f"The code {code}.", f"The panel {panel}.", *told]

    def as_json(self) -> dict[str, Any]:
        dates = {
            name: asdict(side) | {"date": side.date.isoformat()}
            for name, side in (("then", self.then), ("now", self.now))
        }
        return (
            asdict(self)
            | dates
            | {
                "code_changed": bool(self.code_changes),
                "panel_changed": bool(self.panel_changes),
                "recommendation": [words._asdict() for words in self.recommendation],
            }
        )


def compare(then: Entry, now: Entry) -> Comparison:
    before, after = then.verdict, now.verdict
    follows = now.meta.earlier == then.meta.id
    return Comparison(
        then=_side(then),
        now=_side(now),
        ruling=after.ruling if follows else None,
        code_changes=_code_changes(then, now),
        panel_changes=_panel_changes(then, now),
        correction=now.meta.text if now.meta.kind == "nudge" else "",
        seats=_seats(then, now),
        assumptions=_assumptions(before, after, follows),
        findings=compare_findings(before.findings, after, now.meta.vanished),
        recommendation=word_diff(before.recommendation, after.recommendation),
    )


def word_diff(old: str, new: str) -> list[Words]:
    """Compares two texts word by word. Texts with little in common are replaced whole."""
    before, after = old.split(), new.split()
    steps = [("replace", 0, len(before), 0, len(after))]
    if max(len(before), len(after)) <= _LONGEST_DIFFED:
        matcher = SequenceMatcher(None, before, after, autojunk=False)
        steps = list(matcher.get_opcodes()) if matcher.ratio() >= 0.3 else steps
    runs = []
    for step, old_start, old_end, new_start, new_end in steps:
        removed, added = " ".join(before[old_start:old_end]), " ".join(after[new_start:new_end])
        if step == "equal":
            runs.append(Words("same", added))
        else:
            runs += [Words("removed", removed), Words("added", added)]
    return [run for run in runs if run.text]


def same_wording(first: str, second: str) -> bool:
    return first == second or word_overlap(first, second) >= _SAME_WORDING


def _side(entry: Entry) -> Side:
    meta, synthesis = entry.meta, entry.verdict
    return Side(
        meta.id,
        meta.kind,
        meta.time.date(),
        synthesis.verdict,
        synthesis.confidence,
        synthesis.vote.summary,
    )


def _code_changes(then: Entry, now: Entry) -> list[str]:
    before, after = then.meta.watched, now.meta.watched
    changed = {path for path in before.keys() & after.keys() if before[path] != after[path]}
    if now.meta.kind == "decide" and now.meta.ballot == "change":
        changed |= set(now.meta.paths) - before.keys()
    if now.meta.kind == "revisit" and now.meta.earlier == then.meta.id:
        # A tripwire can trip far from the governed paths.
        changed |= {
            fact.path for fact in now.meta.facts if fact.kind == "since" and fact.line and fact.path
        }
    return sorted(changed)


def _panel_changes(then: Entry, now: Entry) -> list[str]:
    if not then.meta.panel:
        return ["there was none before"] if now.meta.panel else []
    before, after = (
        {seat.name: seat for seat in entry.meta.panel if seat.name in entry.stances}
        for entry in (then, now)
    )
    changes = [f"{name} left" for name in before if name not in after]
    for name, seat in after.items():
        if (old := before.get(name)) is None:
            changes.append(f"{name} joined")
        elif old.spec != seat.spec:
            changes.append(f"{name} is now {seat.spec}, not {old.spec}")
        elif old.perspective != seat.perspective:
            changes.append(f"{name} took another perspective")
    return changes


def _seats(then: Entry, now: Entry) -> list[SeatChange]:
    moved = {opinion.seat: opinion.moved_by for opinion in now.opinions}
    before, after = then.stances, now.stances
    return [
        SeatChange(seat, before.get(seat), after.get(seat), moved.get(seat, ""))
        for seat in before | after
    ]


def _assumptions(before: Synthesis, after: Synthesis, follows: bool) -> list[AssumptionChange]:
    judged = {check.number: check for check in after.assumption_checks} if follows else {}
    changes = []
    for number, old in enumerate(before.assumptions, 1):
        if check := judged.get(number):
            changes.append(
                AssumptionChange(old.text, check.state, check.reason, (*check.evidence,))
            )
        else:
            kept = any(same_wording(old.text, new.text) for new in after.assumptions)
            changes.append(AssumptionChange(old.text, "kept" if kept else "dropped"))
    return changes + [
        AssumptionChange(new.text, "new")
        for new in after.assumptions
        if not any(same_wording(old.text, new.text) for old in before.assumptions)
    ]


def compare_findings(
    before: list[PooledFinding], after: Synthesis, vanished: Collection[str] = ()
) -> list[FindingChange]:
    """Says what became of each finding: by the panel's ruling, or failing one, by likeness.

    `vanished` holds the fingerprints of findings whose quoted code is gone.
    """
    old, new = ([each for each in side if each.stands] for side in (before, after.findings))
    rulings = {each.id: each for each in after.earlier_findings}
    closed = [each for each in rulings.values() if each.closed]
    ruled = {(each.title, each.place) for each in rulings.values()}
    unruled = [each for each in old if (each.title, each.place) not in ruled]
    changes = []
    for finding in new:
        known = any(_same_finding(finding, other) for other in unruled)
        change = _change(finding, finding.earlier or ("still open" if known else "new"))
        ruling = rulings.get(finding.id)
        changes.append(replace(change, reason=ruling.reason) if ruling else change)
    changes += [
        replace(_change(each, each.state), reason=each.reason, cited=each.cited) for each in closed
    ]
    return changes + [
        _change(each, "fixed" if each.fingerprint in vanished else "not raised again")
        for each in unruled
        if not any(_same_finding(other, each) for other in new)
    ]


def _change(finding: PooledFinding | EarlierFinding, state: FindingState) -> FindingChange:
    return FindingChange(state, finding.severity, finding.title, finding.place, finding.id)


def _same_finding(later: PooledFinding, earlier: PooledFinding) -> bool:
    return bool(later.earlier and later.id == earlier.id) or same_problem(later, earlier)


def same_problem(first: PooledFinding, second: PooledFinding) -> bool:
    same_file = (first.citation.path or first.path) == (second.citation.path or second.path)
    return first.fingerprint == second.fingerprint or (
        same_file and same_wording(first.title, second.title)
    )
