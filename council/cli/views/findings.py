"""Prints what `check` and `due` found."""

from council.app.check import Checked
from council.cli import screen
from council.model.text import count
from council.relevance.ranking import LEADING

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
        screen.paragraph(text, lead=lead("not-checked", 19))
    hidden = [fact for fact in checked.facts if fact.kind == "decision"][LEADING:]
    for fact in checked.facts[: len(checked.facts) - len(hidden)]:
        screen.paragraph(fact.text, lead=lead(fact.kind, 19))
    if hidden:
        more = count(len(hidden), "more decision")
        screen.line((f"and {more}; `--json` lists them.", "dim"), indent=19)


def lead(kind: str, width: int) -> screen.Piece:
    return kind.replace("-", " ").ljust(width), _TONES.get(kind, "warn")
