"""Works out which of a decision's findings are still open, for the next panel to rule on."""

import re
from collections.abc import Sequence

from council.model.deliberation import OpenFindings
from council.model.entry import Entry
from council.model.state import Decision
from council.model.synthesis import PooledFinding

_LASTING_ID = re.compile(r"F(\d{1,9})")


def open_findings(
    decision: Decision | None, timeline: Sequence[Entry], resumed: Entry | None = None
) -> OpenFindings:
    """The findings that no panel has closed. `resumed` is a verdict that this run completes."""
    verdicts = [entry for entry in timeline if entry.synthesis and entry.meta.panel]
    if not decision or not verdicts:
        return OpenFindings()
    last_number = max(entry.verdict.last_finding_number for entry in verdicts)
    latest = with_lasting_ids(_left_open(decision, verdicts), last_number)
    before = list(verdicts)
    while resumed and before and _is_attempt_at(before[-1], resumed):
        before.pop()
    if len(before) == len(verdicts):
        return latest
    # Its replies are used again, so its own findings need no ruling unless they fail to return.
    earlier = with_lasting_ids(_left_open(decision, before), latest.last_number)
    blockers = {each.id: each for each in latest.findings if each.holds_gate}
    gravest = [x if x.holds_gate else blockers.get(x.id, x) for x in earlier.findings]
    known = {each.id for each in gravest}
    own = [each for each in latest.findings if each.id not in known]
    return OpenFindings(gravest, earlier.last_number, own)


def with_lasting_ids(findings: Sequence[PooledFinding], last_number: int) -> OpenFindings:
    """Numbers the findings of older records, and those that two branches gave the same id."""
    numbers = [int(found[1]) for each in findings if (found := _LASTING_ID.fullmatch(each.id))]
    last_number = max([last_number, *numbers])
    by_id: dict[str, PooledFinding] = {}
    for finding in findings:
        if finding.id in by_id or not _LASTING_ID.fullmatch(finding.id):
            last_number += 1
            finding = finding.model_copy(update={"id": f"F{last_number}"})
        by_id[finding.id] = finding
    return OpenFindings(list(by_id.values()), last_number)


def overlooks_a_blocker(entry: Entry, still_open: OpenFindings) -> bool:
    """Whether a blocker is open that this verdict neither holds nor has ruled on."""
    verdict = entry.verdict
    held = {each.title for each in verdict.findings if each.holds_gate}
    ruled_on = {each.id for each in verdict.earlier_findings}
    blockers = [each for each in still_open.findings if each.holds_gate]
    return any(each.title not in held and each.id not in ruled_on for each in blockers)


def _is_attempt_at(entry: Entry, resumed: Entry) -> bool:
    meta, wanted = entry.meta, resumed.meta
    same_input = (meta.input_key, meta.anchor.files) == (wanted.input_key, wanted.anchor.files)
    return meta.kind == "decide" and same_input and not meta.complete


def _left_open(decision: Decision, verdicts: Sequence[Entry]) -> list[PooledFinding]:
    """The standing findings of each verdict that no later panel has taken over."""
    # The embedded model rules on nothing, and its prose is never given to later panels.
    capable = [each for each in verdicts if not all(seat.embedded for seat in each.meta.panel)]
    summaries = {summary.id: summary for summary in decision.entries}
    held: list[tuple[str, PooledFinding]] = []
    for entry in capable:
        ancestors = decision.earlier_ids(summaries[entry.meta.id])
        # An entry with no calls restates an old verdict, and knows only what that one knew.
        closed = {(each.id, each.title) for each in entry.verdict.earlier_findings}
        held = [
            (holder, finding)
            for holder, finding in held
            if holder not in ancestors
            or not (entry.meta.calls or (finding.id, finding.title) in closed)
        ]
        held += [(entry.meta.id, each) for each in entry.verdict.findings if each.stands]
    return list({(each.id, each.title, each.severity): each for _, each in held}.values())
