"""Every way in which a deliberation fell short of a full, independent panel."""

from collections.abc import Iterator

from council.engine.state import DeliberationState
from council.model.deliberation import Member
from council.model.evidence import NOT_UTF8

_NAMES_SHOWN = 5
_MISSED = {
    "opinion": ("absent", "gave no opinion"),
    "review": ("no-review", "gave no review"),
    "synthesis": ("chair-failed", "failed as chair"),
}
_ONLY_EMBEDDED = (
    "Only the embedded model sat, so the opinions are not independent. It is a demonstration that "
    "has approved planted bugs and rejected harmless changes: it cannot approve, and its "
    "confidence is always low."
)
Notices = Iterator[tuple[str, str]]  # the kind and the text of each


def shortcomings(state: DeliberationState, chair: Member | None) -> list[tuple[str, str]]:
    return [*_absences(state, chair), *_panel_limits(state), *_evidence_limits(state)]


def _absences(state: DeliberationState, chair: Member | None) -> Notices:
    replies, named = state.replies, state.panel.chair
    for absence in replies.absences:
        kind, missed = _MISSED[absence.stage]
        if absence.stage != "review" or absence.seat in replies.opinions:
            yield kind, f"{absence.seat} {missed}. {absence.reason} {absence.remedy}".strip()
    if named and chair and chair.name != named.name:
        yield "fallback-chair", f"{chair.name} chaired in place of {named.name}."
    for seat, review in sorted(replies.reviews.items()):
        if not review.valid_ballot:
            yield "invalid-ballot", f"{seat}'s ranking was invalid and was not counted."


def _panel_limits(state: DeliberationState) -> Notices:
    present = [each for each in state.panel.members if each.name in state.replies.opinions]
    if all(member.info.embedded for member in present):
        yield "embedded", _ONLY_EMBEDDED
    elif len({id(member.seat) for member in present}) == 1:
        views = ", ".join(member.info.perspective or member.name for member in present)
        text = f"One model ({present[0].info.spec}) sat in {len(present)} perspectives ({views})"
        yield "one-model", f"{text}, so the opinions are not independent."
    unable = [member.name for member in present if not member.seat.traits.can_research]
    if state.inputs.research and unable:
        yield "no-research", f"Could not search the web: {_some(unable)}."


def _evidence_limits(state: DeliberationState) -> Notices:
    pack = state.inputs.pack
    if unread := [f"{each.what} ({each.reason})" for each in pack.omitted if each.unread]:
        text = f"Not read by the panel: {_some(unread)}. A person must review what was not read."
        yield "unread", text
    if escaped := [each.what for each in pack.omitted if each.reason == NOT_UTF8]:
        text = f"Not UTF-8, so the panel saw some characters as byte escapes: {_some(escaped)}."
        yield "not-utf8", text
    if cause := next((each.reason for each in pack.omitted if each.what == "older history"), None):
        yield "history", f"Older history is {cause}."
    if parts := len(pack.parts):
        yield "split", f"The diff was read in {parts} parts, so no seat saw it all at once."


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
