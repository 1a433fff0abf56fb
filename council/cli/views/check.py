"""Prints what `check` found."""

from council.app.check import Checked
from council.cli import screen
from council.cli.views.due import kind_lead
from council.model.text import count
from council.relevance.ranking import LEADING


def show_checked(checked: Checked) -> None:
    if not checked.files:
        screen.line(f"There is no change {checked.label}.")
    elif not checked.facts and (checked.history_gap or checked.damage or checked.unchecked):
        screen.line(f"Not everything could be checked on {count(checked.files, 'changed file')}.")
    elif not checked.facts:
        screen.line(f"Nothing to report on {count(checked.files, 'changed file')}.")
    for text in checked.unchecked:
        screen.paragraph(text, lead=kind_lead("not-checked", 19))
    hidden = [fact for fact in checked.facts if fact.kind == "decision"][LEADING:]
    for fact in checked.facts[: len(checked.facts) - len(hidden)]:
        screen.paragraph(fact.text, lead=kind_lead(fact.kind, 19))
    if hidden:
        more = count(len(hidden), "more decision")
        screen.line((f"and {more}; `--json` lists them.", "dim"), indent=19)
