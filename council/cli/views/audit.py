"""Prints the table that closes `revisit --due`."""

from collections import Counter

from council.app.deliberate.audit import Audit, Audited
from council.cli import screen
from council.model.seat import total_usage
from council.model.text import clip, count
from council.render.units import money


def show_audit(audit: Audit) -> None:
    if not audit.results:
        screen.line("Nothing is due, so no model was called.")
        return
    heading: list[screen.Piece] = [(x, "dim") for x in ("ruling", "claims", "wires", "decision")]
    screen.table([heading, *map(_row, audit.results)])
    screen.line()
    for each in audit.failed:
        screen.paragraph(each.error, lead=(f"{each.decision.id}: ", "bad"))
    if audit.written:
        calls = [call for each in audit.written for call in each.entry.meta.calls]
        cost = total_usage(calls).cost_usd
        spent = [count(len(calls), "call"), "cost unknown" if cost is None else money(cost)]
        sha = audit.committed and audit.committed.sha
        saved = f"committed as {sha[:7]}" if sha else "not committed"
        screen.line(" · ".join([count(len(audit.written), "revisit"), *spent, saved]))
        screen.line(("`council diff ID` shows each claim and the reason for its state.", "dim"))
    if any(each.entry.verdict.ruling == "reversed" for each in audit.written):
        screen.line(("A reversed decision stands until you accept or retire it.", "dim"))
    if audit.not_reached:
        screen.line(f"{audit.not_reached:,} more due; run the same command to go on.")


def _row(audited: Audited) -> list[screen.Piece]:
    decision, recorded = audited.decision, audited.recorded
    name = decision.id if decision.adr else f"{clip(decision.title, 50)}  {decision.id[-6:]}"
    if not recorded:
        return [("failed", "bad"), "", "", name]
    verdict = recorded.entry.verdict
    states = Counter(check.state for check in verdict.assumption_checks)
    claims = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    wires = sum(len(each.tripwires) for each in verdict.assumptions)
    ruling = "unchanged" if recorded.reused else verdict.ruling or "no ruling"
    return [screen.toned(ruling), claims or "-", str(wires), name]
