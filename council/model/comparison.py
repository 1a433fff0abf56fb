"""Then against now: what differs between two verdicts, computed from their entries alone."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from council.model.entry import Entry
from council.model.steps import Steps
from council.model.synthesis import (
    Assumption,
    AssumptionCheck,
    EarlierFinding,
    EarlierState,
    PooledFinding,
    Synthesis,
)
from council.model.text import count, word_overlap

_SAME_WORDING = 0.6
_MOSTLY_SHARED = 0.5
_LONGEST_DIFFED = 2_000  # words; matching is quadratic
_PATHS_NAMED = 4
_WORD = re.compile(r"(?:`[^`\n]*`|\S)+")  # a code span is never split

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
    recommendation: str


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

    @property
    def grounds(self) -> str:
        return f"{self.reason} See {self.cited}.".strip() if self.cited else self.reason


@dataclass(frozen=True)
class Comparison:
    then: Side
    now: Side
    ruling: str | None
    code_changes: list[str]  # governed paths whose content differs, and those that tripped a wire
    panel_changes: list[str]
    correction: str
    events: list[str]  # nudges, notes, outcomes and the like, in sentences
    broken: list[str]  # a sentence for each assumption that broke on the way
    seats: list[SeatChange]
    assumptions: list[AssumptionChange]
    findings: list[FindingChange]
    recommendation: list[Words]

    @property
    def causes(self) -> list[str]:
        """What could explain a difference, in sentences, and then what stayed the same."""
        paths, changed, same = self.code_changes, [], []
        if paths:
            rest = paths[_PATHS_NAMED:]
            more = f" and {count(len(rest), 'other')}" if rest else ""
            changed.append(f"The code changed: {', '.join(paths[:_PATHS_NAMED])}{more}.")
        else:
            same.append("The code it governs is the same.")
        if self.panel_changes:
            changed.append(f"The panel changed: {'; '.join(self.panel_changes)}.")
        else:
            same.append("The panel is the same.")
        return [*self.events, *self.broken, *changed, *same]

    @property
    def reworded(self) -> bool:
        """Whether the recommendations share too little for marking the changed words to help."""
        words = Counter[str]()
        for run in self.recommendation:
            words[run.change] += len(run.text.split())
        shared = 2 * words["same"]
        return shared < _MOSTLY_SHARED * (shared + words["removed"] + words["added"])

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for side in (fields["then"], fields["now"]):
            side["date"] = side["date"].isoformat()
        return fields | {
            "causes": self.causes,
            "code_changed": bool(self.code_changes),
            "panel_changed": bool(self.panel_changes),
            "recommendation": [words._asdict() for words in self.recommendation],
        }


def compare(then: Entry, now: Entry, timeline: Sequence[Entry] = ()) -> Comparison:
    """Compares two verdicts, with the reasons from each entry of the `timeline` between them."""
    before, after = then.verdict, now.verdict
    steps = Steps.between(then, now, timeline)
    judged = steps.judged
    claims = [Assumption(text=text) for text in now.meta.claims if text in judged]
    before = before.model_copy(update={"assumptions": [*before.assumptions, *claims]})
    pairs = [(steps.start, steps.verdicts[-1]), *pairwise(steps.verdicts)]
    return Comparison(
        then=_side(then),
        now=_side(now),
        ruling=after.ruling if now.meta.earlier == then.meta.id else None,
        code_changes=sorted({path for old, new in pairs for path in _code_changes(old, new)}),
        panel_changes=_panel_changes(then, now),
        correction=" ".join(steps.corrections),
        events=steps.events,
        broken=[f"An assumption broke: {x}" for x in judged if judged[x].state == "broken"],
        seats=_seats(then, now, steps),
        assumptions=_assumptions(before, after, judged),
        findings=compare_findings(before.findings, _with_rulings(now, steps), now.meta.vanished),
        recommendation=word_diff(before.recommendation, after.recommendation),
    )


def _with_rulings(now: Entry, steps: Steps) -> Synthesis:
    """The synthesis, with the findings that the verdicts on the way to it closed."""
    if now is steps.start:
        return now.verdict
    ruled = {x.id: x for entry in steps.verdicts[1:-1] for x in entry.verdict.earlier_findings}
    closed = {key: each for key, each in ruled.items() if each.closed}
    standing = {each.id for each in now.verdict.findings}
    rulings = {key: closed[key] for key in closed if key not in standing}
    rulings |= {each.id: each for each in now.verdict.earlier_findings}
    return now.verdict.model_copy(update={"earlier_findings": list(rulings.values())})


def word_diff(old: str, new: str) -> list[Words]:
    """Compares two texts word by word. Texts with little in common are replaced whole."""
    before, after = _WORD.findall(old), _WORD.findall(new)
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
        synthesis.recommendation,
    )


def _code_changes(then: Entry, now: Entry) -> list[str]:
    before, after = then.meta.watched, now.meta.watched
    changed = {path for path in before.keys() & after.keys() if before[path] != after[path]}
    if now.meta.kind == "decide" and now.meta.ballot == "change":
        changed |= set(now.meta.paths) - before.keys()
    if now.meta.kind == "revisit" and now is not then:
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


def _seats(then: Entry, now: Entry, steps: Steps) -> list[SeatChange]:
    before, after = then.stances, now.stances
    moved = {
        opinion.seat: opinion.moved_by
        for entry in steps.verdicts[1:]
        for opinion in entry.opinions
        if opinion.moved_by and entry.stances.get(opinion.seat) == after.get(opinion.seat)
    }
    return [
        SeatChange(seat, before.get(seat), after.get(seat), moved.get(seat, ""))
        for seat in before | after
    ]


def _assumptions(
    before: Synthesis, after: Synthesis, judged: Mapping[str, AssumptionCheck]
) -> list[AssumptionChange]:
    changes = []
    for old in before.assumptions:
        alike = (judged[text] for text in reversed([*judged]) if same_wording(old.text, text))
        if check := judged.get(old.text) or next(alike, None):
            # An evidence id means something only in the verdict that used it.
            evidence = check.evidence if check in after.assumption_checks else []
            changes.append(AssumptionChange(old.text, check.state, check.reason, (*evidence,)))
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
    # A finding from before ids lasted was given a new one, and is known by its words.
    unruled = [x for x in old if x.id not in rulings and (x.title, x.place) not in ruled]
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
