"""Shortens what the use cases return to a size that an agent's context can afford."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from council.app.check import Checked
from council.app.due import DueReport
from council.app.log.listing import DecisionList
from council.app.log.recording import Recorded
from council.app.log.timeline import Timeline
from council.app.log.why import Explanation
from council.mcp import results
from council.model.comparison import Comparison
from council.model.entry import Entry, UnreadableEntry
from council.model.state import Decision
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import clip, count
from council.render.escape import plain
from council.repo.gaps import HistoryGap

URI_PREFIX = "council://decisions/"
_MOST_FINDINGS = 8
_MOST_FACTS = 15
_MOST_EVENTS = 10
_LONGEST_ADR = 4_000


def deliberated(recorded: Recorded, warnings: Sequence[str], current: bool) -> results.Deliberated:
    """Summarizes a verdict. `current` is false if the code has changed since the panel saw it."""
    entry, synthesis, comparison = recorded.entry, recorded.entry.verdict, recorded.comparison
    outdated = [] if current else ["The code has changed since the panel was given it."]
    return results.Deliberated(
        state="done",
        warnings=[
            *outdated,
            *_few([*warnings, *(notice.text for notice in synthesis.notices)], 10, 400),
            *_not_committed(recorded),
        ],
        id=entry.meta.decision,
        title=_short(synthesis.title),
        panel=_verdict(synthesis),
        gate_passed=synthesis.gate.passed and current if synthesis.gate else None,
        ruling=(comparison and comparison.ruling) or "",
        changes=_changes(comparison) if comparison else [],
        facts=_few([fact.text for fact in entry.meta.facts]),
        reused=recorded.reused,
        cost_usd=None if recorded.reused else entry.meta.usage.cost_usd,
        record=f"{entry.path}/README.md",
        commit=_commit(recorded),
    )


def running(progress: Sequence[str]) -> results.Deliberated:
    advice = "The panel is still at work. Call this tool again with the same arguments."
    return results.Deliberated(
        state="running", warnings=[advice], progress=[*map(_short, progress[-_MOST_EVENTS:])]
    )


def outcome(recorded: Recorded) -> results.OutcomeRecorded:
    meta, advice = recorded.entry.meta, recorded.earlier and recorded.earlier.verdict
    return results.OutcomeRecorded(
        id=meta.decision,
        rating=meta.rating or "",
        predicted=_short(f"{advice.verdict}: {advice.recommendation}", 400) if advice else "",
        record=f"{recorded.entry.path}/README.md",
        commit=_commit(recorded),
        warnings=_not_committed(recorded),
    )


def listed(listing: DecisionList) -> results.Listed:
    return results.Listed(
        total=listing.total,
        warnings=_few(listing.warnings) + _unread(listing.damage),
        decisions=[results.Summary(**_summary(each)) for each in listing.decisions],
    )


def explained(explanation: Explanation, limit: int) -> results.Explained:
    commit = explanation.commit
    return results.Explained(
        total=len(explanation.links),
        warnings=_few(explanation.warnings) + _unread(explanation.damage, explanation.history_gap),
        decisions=[
            results.Related(
                **_summary(link.decision),
                relation=_short(link.relation),
                decided=_short(link.decision.summary, 300),
                record=_record(link.decision),
            )
            for link in explanation.links[:limit]
        ],
        line_history=[
            _short(f"{each.headline}. {each.reason}".strip(), 800) for each in explanation.history
        ],
        line_written_by=_short(f"{commit.sha[:10]} {commit.date} {commit.subject}")
        if commit
        else "",
    )


def due(report: DueReport, page: slice) -> results.DueListed:
    return results.DueListed(
        total=len(report.due),
        warnings=_few(report.unchecked, 10, 400) + _unread(report.damage, report.history_gap),
        decisions=[
            results.Overdue(
                **_summary(each.decision, but="due"),
                reasons=_few([reason.text for reason in each.reasons], 3),
                next_command=each.reasons[0].command,
            )
            for each in report.due[page]
        ],
    )


def checked(found: Checked) -> results.CheckResult:
    return results.CheckResult(
        total=len(found.facts),
        warnings=_few(found.unchecked, 10, 400) + _unread(found.damage, found.history_gap),
        passed=found.passed,
        change=f"{count(found.files, 'file')} changed {found.label}",
        findings=[
            results.FactResult(
                kind=fact.kind, text=_short(fact.text, 800), decision=fact.decision or ""
            )
            for fact in found.facts[:_MOST_FACTS]
        ],
    )


def shown(timeline: Timeline) -> results.Shown:
    decision, text = timeline.decision, plain(timeline.adr_text)
    own = [entry for entry in timeline.entries if entry.path != (decision.adr and decision.path)]
    latest = next((entry.verdict for entry in reversed(own) if entry.synthesis), None)
    events = [_event(entry) for entry in own]
    if (earlier := len(events) - _MOST_EVENTS) > 1:
        events[:earlier] = [f"{earlier} earlier entries"]
    notices = _few([notice.text for notice in latest.notices]) if latest else []
    return results.Shown(
        **_summary(decision),
        why_status=_short(decision.why_status),
        question=_short(own[0].meta.question, 400) if own else "",
        paths=_few(decision.paths, 10),
        latest=_verdict(latest) if latest else None,
        text=text[:_LONGEST_ADR] + "… (cut)" * (len(text) > _LONGEST_ADR),
        timeline=events,
        record=_record(decision),
        uri=uri(decision),
        warnings=notices + _few(timeline.warnings) + _unread(timeline.damage),
    )


def uri(decision: Decision) -> str:
    return URI_PREFIX + quote(decision.id, safe="", errors="replace")


def _verdict(synthesis: Synthesis) -> results.Verdict:
    # An unverified blocker is worth more of an agent's attention than a refuted one.
    findings = [each for each in synthesis.findings if each.status != "refuted"]
    findings.sort(
        key=lambda each: (not (each.conflict and each.stands), not each.serious, not each.stands)
    )
    hindsight = f"{synthesis.hindsight}. {synthesis.hindsight_reason}"
    return results.Verdict(
        verdict=_short(synthesis.verdict),
        confidence=synthesis.confidence,
        vote=_short(synthesis.vote.summary, 400),
        hindsight=_short(hindsight, 400) if synthesis.hindsight else "",
        recommendation=_short(synthesis.recommendation, 800),
        findings=[
            results.FindingResult(
                id=_short(each.id),
                earlier=each.earlier or "",
                notes=_few(_notes(each), 4, 240),
                severity=each.severity,
                status=each.status,
                holds_gate=each.holds_gate,
                title=_short(each.title),
                place=_short(each.place),
                detail=_short(each.detail, 300) if each.prominent else "",
            )
            for each in findings[:_MOST_FINDINGS]
        ],
        findings_left_out=len(synthesis.findings) - len(findings[:_MOST_FINDINGS]),
        dissent=[
            _short(f"{d.seat} ({d.stance}): {d.recommendation}", 300) for d in synthesis.dissent
        ],
        risks=_few(synthesis.risks, 3, 200),
        assumptions=_few([each.text for each in synthesis.assumptions], 4, 200),
        next_step=_short(synthesis.next_step, 300),
    )


def _notes(finding: PooledFinding) -> list[str]:
    if finding.authors == finding.raised_by:
        return finding.notes
    return [*finding.notes, f"Raised by {', '.join(finding.authors)}."]


def _changes(comparison: Comparison) -> list[str]:
    then, now = comparison.then, comparison.now
    moves = [
        f"{each.seat}: {each.then} to {each.now}. {each.moved_by}"
        for each in comparison.seats
        if each.then and each.now and each.then != each.now
    ]
    gone = [
        f"Finding {each.state}: {each.title}"
        for each in comparison.findings
        if each.state in ("fixed", "withdrawn", "not raised again")
    ]
    verdicts = f"Then ({then.date}): {then.verdict}. Now: {now.verdict}."
    return _few([verdicts, *comparison.causes, *moves, *gone], 10)


def _summary(decision: Decision, but: str = "") -> dict[str, Any]:
    alerts = [f"{each.kind}: {each.text}" for each in decision.alerts if each.kind != but]
    latest = decision.latest
    return {
        "id": decision.id,
        "title": _short(decision.title),
        "status": decision.status,
        "alerts": _few(alerts, longest=200),
        "date": decision.date.isoformat() if decision.date else "",
        "verdict": _short(latest.verdict) if latest and latest.verdict and latest.seats else "",
        "superseded_by": decision.superseded_by or "",
    }


def _event(entry: Entry) -> str:
    meta, synthesis = entry.meta, entry.synthesis
    result = (synthesis.ruling or synthesis.verdict) if synthesis else meta.rating
    what = " ".join(filter(None, [str(meta.time.date()), meta.kind, result and f"({result})"]))
    return _short(f"{what} by {meta.author}. {meta.text}", 250)


def _record(decision: Decision) -> str:
    return decision.path if decision.adr else f"{decision.path}/README.md"


def _commit(recorded: Recorded) -> str:
    return ((recorded.committed and recorded.committed.sha) or "")[:10]


def _not_committed(recorded: Recorded) -> list[str]:
    advice = recorded.committed and recorded.committed.advice
    return [plain(f"Not committed: {advice}")] if advice else []


def _unread(damage: Iterable[UnreadableEntry], gap: HistoryGap | None = None) -> list[str]:
    """Warnings about the entries and the history that could not be read."""
    return _few([each.notice for each in damage]) + ([gap.notice] if gap else [])


def _few(texts: Sequence[str], most: int = 5, longest: int = 300) -> list[str]:
    rest = [f"And {len(texts) - most:,} more."] if len(texts) > most else []
    return [_short(text, longest) for text in texts[:most]] + rest


def _short(text: str, longest: int = 160) -> str:
    return clip(plain(text), longest)
