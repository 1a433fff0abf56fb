"""Prints what `check` and `due` found."""

from council.app.check import Checked
from council.app.due import DueReport
from council.cli import screen
from council.model.text import count
from council.relevance.ranking import LEADING
from council.render.units import capital

_TONES = {
    "secret": "bad",
    "tripwire": "bad",
    "not-checked": "bad",
    "reverted": "bad",
    "decision": "id",
    "no-outcome": "dim",
}


def show_checked(checked: Checked) -> None:
    if not checked.files:
        screen.line(f"There is no change {checked.label}.")
    elif not checked.facts and (checked.history_gap or checked.damage or checked.unchecked):
        screen.line(f"Not everything could be checked on {count(checked.files, 'changed file')}.")
    elif not checked.facts:
        screen.line(f"Nothing to report on {count(checked.files, 'changed file')}.")
    for text in checked.unchecked:
        screen.paragraph(text, lead=_lead("not-checked", 19))
    hidden = [fact for fact in checked.facts if fact.kind == "decision"][LEADING:]
    for fact in checked.facts[: len(checked.facts) - len(hidden)]:
        screen.paragraph(fact.text, lead=_lead(fact.kind, 19))
    if hidden:
        more = count(len(hidden), "more decision")
        screen.line((f"and {more}; `--json` lists them.", "dim"), indent=19)


def show_due(report: DueReport) -> None:
    for decision in report.contested:
        screen.line(
            screen.toned("contested"), "  ", (decision.title, "bold"), "  ", (decision.id, "id")
        )
        screen.line(f"{capital(decision.why_status)}: accept, reject or retire it.", indent=2)
        screen.line()
    if not report.due:
        standing = count(report.standing, "standing decision")
        if report.history_gap or report.damage or report.unchecked:
            screen.line(
                f"Not everything could be checked. What could shows no sign against {standing}."
            )
        else:
            screen.line(f"Nothing {'else ' * bool(report.contested)}is due among {standing}.")
        return
    for each in report.due:
        screen.line((each.decision.title, "bold"), "  ", (each.decision.id, "id"))
        for reason in each.reasons:
            screen.paragraph(reason.text, indent=2, lead=_lead(reason.kind, 13))
        for command in dict.fromkeys(reason.command for reason in each.reasons):
            screen.line(("next         ", "dim"), command, indent=2)
        screen.line()
    settle = 'If one still holds, `council accept ID "why"` settles it at no cost.'
    screen.line((f"{count(len(report.due), 'decision')} due. {settle}", "dim"))


def _lead(kind: str, width: int) -> screen.Piece:
    return kind.replace("-", " ").ljust(width), _TONES.get(kind, "warn")
