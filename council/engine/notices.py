"""Every way in which a deliberation fell short of a full, independent panel."""

from council.engine.state import DeliberationState
from council.model.deliberation import Member
from council.model.evidence import NOT_UTF8
from council.model.synthesis import Notice

_NAMES_SHOWN = 5
_MISSED = {
    "opinion": ("absent", "gave no opinion"),
    "review": ("no-review", "gave no review"),
    "synthesis": ("chair-failed", "failed as chair"),
}


def panel_warnings(state: DeliberationState, chair: Member | None) -> list[Notice]:
    found = [*_absences(state, chair), *_panel_limits(state), *_evidence_limits(state)]
    return [Notice(kind=kind, text=text) for kind, text in found]


def _absences(state: DeliberationState, chair: Member | None) -> list[tuple[str, str]]:
    replies, found = state.replies, []
    for absence in replies.absences:
        kind, missed = _MISSED[absence.stage]
        if absence.stage != "review" or absence.seat in replies.opinions:
            found.append(
                (kind, f"{absence.seat} {missed}. {absence.reason} {absence.remedy}".strip())
            )
    named = state.panel.chair
    if named and chair and chair.name != named.name:
        found.append(("fallback-chair", f"{chair.name} chaired in place of {named.name}."))
    found += [
        ("invalid-ballot", f"{seat}'s ranking was invalid and was not counted.")
        for seat, review in sorted(replies.reviews.items())
        if not review.valid_ballot
    ]
    return found


def _panel_limits(state: DeliberationState) -> list[tuple[str, str]]:
    present = [each for each in state.panel.members if each.name in state.replies.opinions]
    found = []
    if all(member.info.embedded for member in present):
        text = (
            "Only the embedded model sat, so the opinions are not independent. It is a "
            "demonstration that has approved planted bugs and rejected harmless changes: it "
            "cannot approve, and its confidence is always low."
        )
        found.append(("embedded", text))
    elif len({id(member.seat) for member in present}) == 1:
        views = ", ".join(member.info.perspective or member.name for member in present)
        text = (
            f"One model ({present[0].info.spec}) sat in {len(present)} perspectives ({views}), "
            "so the opinions are not independent."
        )
        found.append(("one-model", text))
    unable = [member.name for member in present if not member.seat.traits.can_research]
    if state.inputs.research and unable:
        found.append(("no-research", f"Could not search the web: {_some(unable)}."))
    return found


def _evidence_limits(state: DeliberationState) -> list[tuple[str, str]]:
    pack, found = state.inputs.pack, []
    if unread := [f"{each.what} ({each.reason})" for each in pack.omitted if each.unread]:
        text = f"Not read by the panel: {_some(unread)}. A person must review what was not read."
        found.append(("unread", text))
    if escaped := [each.what for each in pack.omitted if each.reason == NOT_UTF8]:
        text = f"Not UTF-8, so the panel saw some characters as byte escapes: {_some(escaped)}."
        found.append(("not-utf8", text))
    if cause := next((each.reason for each in pack.omitted if each.what == "older history"), None):
        found.append(("history", f"Older history is {cause}."))
    if pack.parts:
        text = f"The diff was read in {len(pack.parts)} parts, so no seat saw it all at once."
        found.append(("split", text))
    return found


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
