"""Prints a panel's verdict."""

from council.cli import screen
from council.model.entry import Entry
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import count
from council.render.units import duration, money, number

_FINDINGS_SHOWN = 10


def show_verdict(entry: Entry, synthesis: Synthesis, full: bool = False) -> None:
    screen.paragraph(synthesis.title, "bold")
    screen.line(
        "Verdict  ",
        screen.toned(synthesis.verdict),
        (f"  {synthesis.confidence} confidence", "dim"),
    )
    if synthesis.hindsight:
        looking_back = f"{synthesis.hindsight.capitalize()}. {synthesis.hindsight_reason}"
        screen.paragraph(looking_back, lead="Was it right?  ")
    if synthesis.ruling:
        screen.line("Earlier  decision ", screen.toned(synthesis.ruling))
    if votes := [
        f"{len(bloc.seats)} {bloc.position} ({', '.join(bloc.seats)})"
        for bloc in synthesis.vote.blocs
    ]:
        abstained = [f"abstained: {', '.join(synthesis.vote.abstained)}"] * bool(
            synthesis.vote.abstained
        )
        screen.paragraph(" · ".join(votes + abstained), lead="Vote     ")
    for notice in synthesis.notices:
        screen.paragraph(notice.text, lead=("Warning  ", "warn"))
    screen.line()
    screen.paragraph(synthesis.recommendation)
    _findings(synthesis.findings, full)
    points("Facts from git", [fact.text for fact in entry.meta.facts])
    points(
        "Dissent",
        [f"{each.seat} ({each.stance}): {each.recommendation}" for each in synthesis.dissent],
    )
    if full:
        _reasoning(entry, synthesis)


def points(heading: str, texts: list[str]) -> None:
    if texts:
        screen.heading(heading)
    for text in texts:
        screen.paragraph(text, indent=2, lead="- ")


def spending(entry: Entry) -> str:
    meta, usage = entry.meta, entry.meta.usage
    tokens = f"{number(usage.input_tokens)} tokens in, {number(usage.output_tokens)} out"
    return " · ".join(
        [
            count(len(meta.calls), "call"),
            duration(meta.seconds),
            "tokens unknown" if usage.input_tokens is None else tokens,
            "cost unknown" if usage.cost_usd is None else money(usage.cost_usd),
        ]
    )


def _findings(findings: list[PooledFinding], full: bool) -> None:
    shown = findings if full else findings[:_FINDINGS_SHOWN]
    if shown:
        screen.heading("Findings")
    for finding in shown:
        word, tone = screen.toned(finding.severity) if finding.stands else (finding.status, "dim")
        screen.paragraph(finding.title, indent=2, lead=(f"{word:<11}", tone))
        parts = [finding.id, finding.place, f"raised by {', '.join(finding.authors)}"]
        parts.append("still open" * (finding.earlier == "still open"))
        if finding.confirmed_by:
            parts.append(f"confirmed by {', '.join(finding.confirmed_by)}")
        if finding.refuted_by:
            verb = "refuted" if finding.status == "refuted" else "disputed"
            parts.append(f"{verb} by {', '.join(each.seat for each in finding.refuted_by)}")
        if not finding.citation.verified:
            parts.append(f"citation unverified: {finding.citation.problem}")
            parts.append("holds the gate" * finding.holds_gate)
        screen.paragraph(" · ".join(filter(None, parts)), "dim", 13)
        if finding.detail and (full or (finding.stands and finding.serious)):
            screen.paragraph(finding.detail, indent=13)
        for note in finding.notes:
            screen.paragraph(note, indent=13)
    if len(shown) < len(findings):
        screen.line((f"and {len(findings) - len(shown)} more in the record", "dim"), indent=2)


def _reasoning(entry: Entry, synthesis: Synthesis) -> None:
    points("Devil's advocate", [review.challenge for review in entry.reviews if review.challenge])
    points(
        "Options",
        [
            f"{each.name}. For: {each.pros} Against: {each.cons}"
            if each.pros or each.cons
            else each.name
            for each in synthesis.options
        ],
    )
    points("Risks", synthesis.risks)
    show_assumptions(synthesis)
    if rows := entry.seat_rows:
        screen.heading("Panel")
        screen.table(
            [
                [
                    row.seat.name + " (chair)" * row.chaired,
                    (row.seat.spec, "dim"),
                    screen.toned(row.stance),
                    row.rank and f"rank {row.rank}",
                ]
                for row in rows
            ],
            indent=2,
        )


def show_assumptions(synthesis: Synthesis) -> None:
    if synthesis.assumptions:
        screen.heading("Assumptions")
    for each in synthesis.assumptions:
        screen.paragraph(each.text, indent=2, lead="- ")
        for wire in each.tripwires:
            screen.paragraph(f"Look again when {wire.description}.", "dim", indent=4)
