"""The evidence that only a nudge adds: what the correction names, and what seats looked up."""

from council.app.deliberate.recorded_evidence import extended
from council.app.panel.session import PanelSession
from council.evidence.packing.budget import fit_in_order, size_of
from council.model.entry import Entry
from council.model.evidence import EvidencePack, Omission
from council.model.lookups import LOOKED_UP, ROUND_TOKENS

_MOST_RECOVERED_TOKENS = 3 * ROUND_TOKENS


def with_looked_up(
    session: PanelSession, entry: Entry, pack: EvidencePack, correction: str
) -> EvidencePack:
    """Adds the code that the correction names, and the entry's lookups under their old ids.

    Every seat is shown all of them, so what the entry cites is fitted first.
    """
    parts: list[int | None] = [*pack.parts] or [None]
    room = session.budget.window - max(size_of(pack.shown_in(part)) for part in parts)
    # What a person points to is worth some of the room that is kept for the seats' replies.
    named = session.lookups.named_in(
        correction, min(ROUND_TOKENS, max(room, session.budget.window // 16))
    )
    cited = _cited_ids(entry)
    refs = [each for each in entry.meta.evidence if each.kind == LOOKED_UP]
    recovered = session.lookups.recover(sorted(refs, key=lambda each: each.id not in cited))
    fitted = fit_in_order(recovered, min(_MOST_RECOVERED_TOKENS, room - size_of(named)))
    lost = {each.id: each.title for each in refs if all(x.id != each.id for x in recovered)}
    omitted = [Omission(what=title, reason="could not be recovered") for title in lost.values()]

    # A smaller window can add pieces of the diff, under ids that a lookup had.
    taken = {item.id for item in pack.items}
    kept = [item for item in fitted.kept if item.id not in taken]
    shown = {(item.path, item.text) for item in (*pack.items, *fitted.kept)}
    added = [item for item in fitted.kept if item.id in taken]
    added += [item for item in named if (item.path, item.text) not in shown]
    pack = pack.model_copy(update={"items": [*pack.items, *kept]})
    return extended(pack, added, [*omitted, *fitted.omissions()])


def _cited_ids(entry: Entry) -> set[str | None]:
    cited = {each.citation.evidence for opinion in entry.opinions for each in opinion.findings}
    cited |= {each.citation.evidence for review in entry.reviews for each in review.checks}
    reasons = (reason for opinion in entry.opinions for reason in opinion.reasons)
    return cited | {key for reason in reasons for key in reason.evidence}
