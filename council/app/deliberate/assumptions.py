"""Keeps only the tripwires that could tell something later."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import get_args

from council.app.inquiry import user_text
from council.app.workspace import Workspace
from council.evidence.tripwires import Code, well_formed
from council.model.comparison import same_wording
from council.model.errors import CouncilError
from council.model.synthesis import Assumption, Synthesis, Tripwire, TripwireKind


def armed(code: Code, assumptions: list[Assumption]) -> list[Assumption]:
    """The assumptions without their malformed or already tripped wires."""
    wires = [wire for each in assumptions for wire in each.tripwires]
    tripped = code.tripped(wires, date.today())

    def useful(wire: Tripwire) -> bool:
        watches_nothing = wire.kind == "churn" and not code.paths.matching(wire.glob)
        return well_formed(wire) and wire not in tripped and not watches_nothing

    return [
        each.model_copy(update={"tripwires": list(filter(useful, dict.fromkeys(each.tripwires)))})
        for each in assumptions
    ]


def following_renames(said: Synthesis, renamed: Callable[[str], str]) -> Synthesis:
    """With each tripwire on its file's present name, lest it look tripped and be dropped."""

    def moved(wire: Tripwire) -> Tripwire:
        watches_a_file = wire.glob and wire.kind not in ("date", "path_appears")
        return wire.model_copy(update={"glob": renamed(wire.glob)}) if watches_a_file else wire

    assumptions = [
        Assumption(text=each.text, tripwires=[*map(moved, each.tripwires)])
        for each in said.assumptions
    ]
    return said.model_copy(update={"assumptions": assumptions})


def carried_forward(before: Synthesis, after: Synthesis) -> list[Assumption]:
    """A revisit's assumptions, with the earlier ones that it did not break still watched."""
    assumptions = list(after.assumptions)
    if after.ruling == "reversed":
        return assumptions
    for check, old in zip(after.assumption_checks, before.assumptions, strict=False):
        if check.state == "broken":
            continue
        twins = (n for n, new in enumerate(assumptions) if same_wording(old.text, new.text))
        if (place := next(twins, None)) is None:
            assumptions.append(old)
        else:
            wires = [*assumptions[place].tripwires, *old.tripwires]
            assumptions[place] = Assumption(text=assumptions[place].text, tripwires=wires)
    return assumptions


def typed_assumptions(
    workspace: Workspace, code: Code, texts: Sequence[str], tripwires: Sequence[str]
) -> list[Assumption]:
    """As a person gives them: the nth tripwire guards the nth assumption, or else the last."""
    said = [user_text(workspace, text, "An assumption") for text in texts]
    said = said or ["The grounds for this decision still hold."] * bool(tripwires)
    wires: list[list[Tripwire]] = [[] for _ in said]
    for place, text in enumerate(tripwires):
        wire = _parse(user_text(workspace, text, "A tripwire"))
        if code.tripped([wire], date.today()):
            raise CouncilError(f"The tripwire is already tripped: {wire.description}.")
        wires[min(place, len(said) - 1)].append(wire)
    return [Assumption(text=text, tripwires=own) for text, own in zip(said, wires, strict=True)]


def _parse(text: str) -> Tripwire:
    kind, glob, value = (*re.split(":", text, maxsplit=2), "", "")[:3]
    kind = kind.replace("-", "_")
    if kind in get_args(TripwireKind):
        glob, value = ("", glob) if kind == "date" else (glob, value)
        if well_formed(
            wire := Tripwire.model_validate({"kind": kind, "glob": glob, "value": value})
        ):
            return wire
    forms = "text_appears:GLOB:TEXT, text_vanishes:GLOB:TEXT, path_appears:GLOB, path_vanishes:GLOB"
    raise CouncilError(
        f"`{text}` is not a tripwire.", f"Use {forms}, churn:GLOB:LINES or date:DATE."
    )
