"""Prints entries of every kind, alone or as a decision's whole timeline."""

from collections.abc import Sequence

from council.app.log.timeline import Timeline
from council.cli import screen
from council.cli.views.alerts import show_alerts, status_of
from council.cli.views.comparison import show_comparison
from council.cli.views.verdict import points, show_assumptions, show_verdict
from council.model.comparison import compare
from council.model.entry import STATUS_AFTER, Entry
from council.model.synthesis import Synthesis

_PATHS_SHOWN = 8


def show_timeline(timeline: Timeline) -> None:
    decision = timeline.decision
    screen.line((decision.id, "id"))
    why = decision.why_status or (decision.adr.status_text if decision.adr else "")
    screen.line("Status   ", status_of(decision), (f"  {why}" if why else "", "dim"))
    show_alerts(decision)
    if paths := decision.paths:
        more = f" and {len(paths) - _PATHS_SHOWN} more" * (len(paths) > _PATHS_SHOWN)
        screen.paragraph(", ".join(paths[:_PATHS_SHOWN]) + more, lead="Paths    ")
    for entry in timeline.entries:
        meta = entry.meta
        screen.line()
        if decision.adr and meta.id == decision.id:
            for row in timeline.adr_text.splitlines():
                screen.line(row)
            continue
        screen.line((f"── {meta.time.date()} · {meta.kind} · {meta.author} ──", "id"))
        if meta.kind == "decide":
            screen.paragraph(meta.question, "dim")
        show_entry(entry, timeline.earlier(entry), timeline.entries, full=True)


def show_entry(
    entry: Entry, earlier: Entry | None, timeline: Sequence[Entry], full: bool = False
) -> None:
    meta, synthesis = entry.meta, entry.synthesis
    if synthesis and meta.panel:
        show_verdict(entry, synthesis, full)
        if earlier:
            screen.heading("Then against now")
            show_comparison(compare(earlier, entry, timeline))
        if synthesis.next_step:
            screen.line()
            screen.paragraph(synthesis.next_step, lead=("Next step  ", "bold"))
    elif synthesis:
        screen.line(screen.toned("accepted"), "  ", (meta.title, "bold"))
        for paragraph in synthesis.recommendation.splitlines():
            screen.paragraph(paragraph)
        show_assumptions(synthesis)
    elif meta.kind == "outcome":
        _outcome(entry, earlier.verdict if earlier else None)
    else:
        _ruling(entry, earlier)


def _outcome(entry: Entry, then: Synthesis | None) -> None:
    meta = entry.meta
    screen.line("Outcome  ", screen.toned(meta.rating or ""), "  ", (meta.title, "bold"))
    if then:
        screen.heading("Predicted")
        vote = f"  {then.vote.summary}" if then.vote.summary else ""
        screen.line("verdict  ", screen.toned(then.verdict), (vote, "dim"), indent=2)
        foreseen = [("risk", risk) for risk in then.risks]
        foreseen += [(each.severity, each.title) for each in then.findings if each.stands]
        foreseen += [
            ("dissent", f"{d.seat} ({d.stance}): {d.recommendation}") for d in then.dissent
        ]
        for name, text in foreseen:
            screen.paragraph(text, indent=2, lead=f"{name:<9}")
    screen.heading("Actual")
    screen.paragraph(meta.text or f"The outcome was {meta.rating}.", indent=2)
    for fact in meta.facts:
        screen.paragraph(fact.text, indent=2, lead="- ")


def _ruling(entry: Entry, earlier: Entry | None) -> None:
    meta = entry.meta
    screen.line(screen.toned(STATUS_AFTER[meta.kind]), f" by {meta.author}  ", (meta.title, "bold"))
    if meta.text:
        screen.paragraph(meta.text)
    if earlier and entry.overrules(earlier):
        screen.line((f"Against the panel's advice, which was {earlier.verdict.verdict}.", "warn"))
    points("Looked at and settled", [fact.text for fact in meta.facts])
