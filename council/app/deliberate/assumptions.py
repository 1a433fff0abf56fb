"""Keeps only the tripwires that could tell something later."""

import re
from collections.abc import Callable, Container, Sequence
from typing import get_args

from council.app.evidence_request import user_text
from council.app.workspace import Workspace
from council.evidence.wire_globs import UselessWire, repaired_glob
from council.model.comparison import same_wording
from council.model.errors import CouncilError
from council.model.globs import matches, normal
from council.model.synthesis import Assumption, Notice, Synthesis, Tripwire, TripwireKind
from council.privacy.redaction import MASK
from council.repo.gaps import skipping_unreadable_history
from council.repo.source_tree import SourceTree
from council.staleness.flips import unsteadiness
from council.staleness.tripwires import WireChecker, utf16_cause, well_formed

_FORMS = (
    "Use text_appears:GLOB:TEXT, text_vanishes:GLOB:TEXT, path_appears:GLOB, path_vanishes:GLOB, "
    "churn:GLOB:LINES or date:DATE."
)


def valid_tripwires(
    code: SourceTree, synthesis: Synthesis, tip: str | None, watched: Container[Tripwire]
) -> Synthesis:
    """Repairs the synthesis's tripwires, and drops with a notice those that could tell nothing.

    One that is not `watched` already must also have been steady in the history behind `tip`.
    """
    assumptions, notices = [], list(synthesis.notices)
    for assumption in synthesis.assumptions:
        wires = []
        for wire in assumption.tripwires:
            try:
                usable = _usable(code, wire)
                if tip and usable not in watched:
                    _ensure_steady(code, tip, usable)
                wires.append(usable)
            except UselessWire as error:
                text = f"A proposed tripwire was dropped. {error.message}"
                notices.append(Notice(kind="dropped-tripwire", text=text))
        assumptions.append(assumption.model_copy(update={"tripwires": [*dict.fromkeys(wires)]}))
    return synthesis.model_copy(update={"assumptions": assumptions, "notices": notices})


def _usable(code: SourceTree, wire: Tripwire, folder: str = "") -> Tripwire:
    """The wire as it was meant, if it can trip and has not. `folder` is where it was typed."""
    if wire.kind == "date":
        wire = Tripwire(kind="date", value=(wire.value or wire.glob).strip())
    else:
        root = code.repo.root.resolve().as_posix()
        glob = repaired_glob(wire.glob, code.paths, folder, root, wire.kind != "path_appears")
        lines = re.fullmatch(r"\s*>?\s*([\d,_]+)(?: lines)?\s*", wire.value)
        value = re.sub(r"\D", "", lines[1]) if lines and wire.kind == "churn" else wire.value
        wire = Tripwire(kind=wire.kind, glob=glob, value=value)
    if not well_formed(wire):
        raise UselessWire(f"The tripwire is malformed: {wire.description}.", _FORMS)
    if MASK in wire.description:
        raise UselessWire("The tripwire holds a secret, which is not stored.", "Watch other text.")
    if any(matches(each, normal(wire.glob)) for each in (code.records, ".git")):
        raise UselessWire(f"`{wire.glob}` is not code, so it is never searched.")
    if wire.kind == "churn" and not code.paths.matching(wire.glob):
        raise UselessWire(f"`{wire.glob}` matches no tracked file, so it has no lines to count.")
    checker = WireChecker(code)
    if checker.tripped([wire]):
        raise UselessWire(f"The tripwire is already tripped: {wire.description}.")
    if wire.kind == "text_vanishes" and wire in checker.unchecked:
        raise UselessWire(utf16_cause(checker.unchecked[wire][0]))
    return wire


def _ensure_steady(code: SourceTree, tip: str, wire: Tripwire) -> None:
    with skipping_unreadable_history(code.repo):
        if sign := unsteadiness(code.repo, tip, code.records, wire):
            raise UselessWire(f"In this repository's history it {sign}: {wire.description}.")


def following_renames(synthesis: Synthesis, renamed: Callable[[str], str]) -> Synthesis:
    """Points each tripwire at its file's present name, so that it does not look tripped."""

    def moved(wire: Tripwire) -> Tripwire:
        watches_a_file = wire.glob and wire.kind not in ("date", "path_appears")
        return wire.model_copy(update={"glob": renamed(wire.glob)}) if watches_a_file else wire

    assumptions = [
        Assumption(text=each.text, tripwires=[*map(moved, each.tripwires)])
        for each in synthesis.assumptions
    ]
    return synthesis.model_copy(update={"assumptions": assumptions})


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
    workspace: Workspace, code: SourceTree, texts: Sequence[str], tripwires: Sequence[str]
) -> list[Assumption]:
    """Reads assumptions that a person typed. The nth tripwire guards the nth, or else the last."""
    typed = [user_text(workspace, text, "An assumption") for text in texts]
    typed = typed or ["The grounds for this decision still hold."] * bool(tripwires)
    folder = normal(workspace.relative("."))
    wires: list[list[Tripwire]] = [[] for _ in typed]
    for place, text in enumerate(tripwires):
        wire = _parse(user_text(workspace, text, "A tripwire"))
        wires[min(place, len(typed) - 1)].append(_usable(code, wire, folder))
    return [Assumption(text=text, tripwires=own) for text, own in zip(typed, wires, strict=True)]


def _parse(text: str) -> Tripwire:
    kind, glob, value = (*re.split(":", text, maxsplit=2), "", "")[:3]
    kind = kind.replace("-", "_")
    if kind in get_args(TripwireKind):
        glob, value = ("", glob) if kind == "date" else (glob, value)
        wire = Tripwire.model_validate({"kind": kind, "glob": glob, "value": value})
        if well_formed(wire):
            return wire
    raise CouncilError(f"`{text}` is not a tripwire.", _FORMS)
