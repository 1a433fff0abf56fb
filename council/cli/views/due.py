"""Prints the due decisions: on one screen unless all are asked for."""

import shlex
from collections import Counter
from textwrap import shorten

from council.app.due import Due, DueReport
from council.cli import screen
from council.model.state import Decision
from council.model.text import clip, count
from council.render.units import capital

_ROWS = 20  # for the decisions, so that the closing lines fit a terminal of 24
_LEAD = 13
_TEXT_WIDTH = 64  # beside the lead, on a terminal of 80 columns
_CONTESTED_SHOWN = 2
_REASONS_SHOWN = 2
_LONGEST_REASON = 3 * _TEXT_WIDTH - 10
_TONES = {
    "secret": "bad",
    "tripwire": "bad",
    "not-checked": "bad",
    "reverted": "bad",
    "decision": "id",
    "no-outcome": "dim",
}


def kind_lead(kind: str, width: int) -> screen.Piece:
    return kind.replace("-", " ").ljust(width), _TONES.get(kind, "warn")


def show_due(report: DueReport, everything: bool = False) -> None:
    contested = report.contested if everything else report.contested[:_CONTESTED_SHOWN]
    for decision in contested:
        _show_contested(decision)
    if more := len(report.contested) - len(contested):
        screen.line(f"{more:,} more contested; `council list --status contested` shows them.")
    if not report.due:
        screen.line(_nothing_due(report))
        return
    room = _ROWS - 3 * len(contested) - bool(more)
    whole = everything or len(report.due) == 1 or _rows(report.due, whole=True) <= room
    shown = report.due if whole else _fitting(report.due, room)
    for each in shown:
        _show(each, whole)
    owner = f" --owner {shlex.quote(report.owner)}" if report.owner else ""
    if rest := report.due[len(shown) :]:
        kinds = Counter(each.strongest.kind.replace("-", " ") for each in rest).most_common(3)
        screen.line(f"and {len(rest):,} more: {', '.join(f'{n} {kind}' for kind, n in kinds)}")
    many = f"{count(len(report.due), 'decision')} due"
    if whole:
        settle = 'If one still holds, `council accept ID "why"` settles it at no cost.'
        screen.line((f"{many}. {settle}", "dim"))
    else:
        screen.line((f"{many}, strongest first. See all in full: council due --all{owner}", "dim"))
        screen.line((f"Have a panel audit them: council revisit --due --limit 5{owner}", "dim"))


def _nothing_due(report: DueReport) -> str:
    standing = count(report.standing, "standing decision")
    if report.history_gap or report.damage or report.unchecked:
        return f"Not everything could be checked. What could shows no sign against {standing}."
    if not report.standing and not report.contested:
        return "Nothing is due, since no decision is in force yet."
    whose = f" for {report.owner}" if report.owner else ""
    return f"Nothing {'else ' * bool(report.contested)}is due{whose} among {standing}."


def _show_contested(decision: Decision) -> None:
    title = (decision.title, "bold")
    screen.line(screen.toned("contested"), "  ", title, "  ", (decision.id, "id"))
    screen.line(f"{capital(decision.why_status)}: accept, reject or retire it.", indent=2)
    screen.line()


def _show(due: Due, whole: bool) -> None:
    screen.line((_title(due, whole), "bold"), "  ", (due.decision.id, "id"))
    for kind, text in _details(due, whole):
        if kind in ("next", "owner"):
            screen.line((kind.ljust(_LEAD), "dim"), text, indent=2)
        else:
            screen.paragraph(text, indent=2, lead=kind_lead(kind, _LEAD))
    if whole:
        screen.line()


def _title(due: Due, whole: bool) -> str:
    return due.decision.title if whole else clip(due.decision.title, 70)


def _details(due: Due, whole: bool) -> list[tuple[str, str]]:
    if not whole:
        reasons = sorted(due.reasons, key=lambda each: each is not due.strongest)[:_REASONS_SHOWN]
        return [
            (each.kind, shorten(each.text, _LONGEST_REASON, placeholder=" …")) for each in reasons
        ]
    details = [(each.kind, each.text) for each in due.reasons]
    details += [("owner", " ".join(due.owners))] if due.owners else []
    return details + [("next", x) for x in dict.fromkeys(each.command for each in due.reasons)]


def _fitting(due: list[Due], room: int) -> list[Due]:
    """The first ones that fit in that many rows, and at least one."""
    shown = 1
    while shown < len(due) and _rows(due[: shown + 1], whole=False) <= room:
        shown += 1
    return due[:shown]


def _rows(due: list[Due], whole: bool) -> int:
    """About how many rows these take on a terminal of 80 columns."""
    headings = sum(1 + len(f"{_title(x, whole)}  {x.decision.id}") // 80 + whole for x in due)
    texts = [text for each in due for _, text in _details(each, whole)]
    return headings + sum(1 + len(text) // _TEXT_WIDTH for text in texts)
