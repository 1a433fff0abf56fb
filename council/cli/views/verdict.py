"""A verdict in the terminal."""

from council.cli import screen
from council.model.entry import Entry
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import count
from council.render.units import duration, money, number

_FINDINGS_SHOWN = 10


def show_verdict(entry: Entry, said: Synthesis, full: bool = False) -> None:
    screen.paragraph(said.title, "bold")
    screen.line("Verdict  ", screen.toned(said.verdict), (f"  {said.confidence} confidence", "dim"))
    if said.ruling:
        screen.line("Earlier  decision ", screen.toned(said.ruling))
    if votes := [
        f"{len(bloc.seats)} {bloc.position} ({', '.join(bloc.seats)})" for bloc in said.vote.blocs
    ]:
        abstained = [f"abstained: {', '.join(said.vote.abstained)}"] * bool(said.vote.abstained)
        screen.paragraph(" · ".join(votes + abstained), lead="Vote     ")
    for notice in said.notices:
        screen.paragraph(notice.text, lead=("Warning  ", "warn"))
    screen.line()
    screen.paragraph(said.recommendation)
    _findings(said.findings, full)
    points("Facts from git", [fact.text for fact in entry.meta.facts])
    points(
        "Dissent", [f"{each.seat} ({each.stance}): {each.recommendation}" for each in said.dissent]
    )
    if full:
        _reasoning(entry, said)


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
        parts = [finding.place, f"raised by {', '.join(finding.raised_by)}"]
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
    if len(shown) < len(findings):
        screen.line((f"and {len(findings) - len(shown)} more in the record", "dim"), indent=2)


def _reasoning(entry: Entry, said: Synthesis) -> None:
    points("Devil's advocate", [review.challenge for review in entry.reviews if review.challenge])
    points(
        "Options",
        [
            f"{each.name}. For: {each.pros} Against: {each.cons}"
            if each.pros or each.cons
            else each.name
            for each in said.options
        ],
    )
    points("Risks", said.risks)
    show_assumptions(said)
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


def show_assumptions(said: Synthesis) -> None:
    if said.assumptions:
        screen.heading("Assumptions")
    for each in said.assumptions:
        screen.paragraph(each.text, indent=2, lead="- ")
        for wire in each.tripwires:
            screen.paragraph(f"Look again when {wire.description}.", "dim", indent=4)
