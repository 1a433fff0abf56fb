"""Turns what a panel said into an entry."""

from typing import Any

from council.app.hearing import Heard, Hearing
from council.app.recording import start_entry
from council.model.brief import Brief
from council.model.entry import Entry, Kind
from council.model.evidence import Evidence, EvidenceRef
from council.model.state import Decision


def verdict_entry(
    hearing: Hearing,
    brief: Brief,
    heard: Heard,
    kind: Kind,
    decision: Decision | None,
    **fields: Any,
) -> Entry:
    minutes, said = heard.deliberation.minutes, heard.deliberation.synthesis
    seating, pack = hearing.seating, brief.pack
    seated = [member.name for member in seating.members]
    changed = [file.path for file in pack.anchor.files] if brief.ballot == "change" else []
    path, meta = start_entry(
        hearing.workspace,
        kind,
        said.title,
        decision,
        label=said.ruling or said.verdict,
        question=brief.question,
        ballot=brief.ballot,
        options=list(brief.options),
        mode=brief.mode,
        research=brief.research,
        panel=[member.info for member in seating.members],
        outside_chair=seating.chair.info
        if seating.chair and seating.chair.name not in seated
        else None,
        paths=changed or said.paths,
        anchor=pack.anchor,
        evidence=[_reference(item) for item in pack.items],
        omitted=pack.omitted,
        facts=pack.facts,
        calls=minutes.calls,
        absences=minutes.absences,
        seconds=heard.seconds,
        **fields,
    )
    opinions = [minutes.opinions[name] for name in seated if name in minutes.opinions]
    reviews = [minutes.reviews[name] for name in seated if name in minutes.reviews]
    return Entry(path, meta, said, opinions, reviews)


def _reference(item: Evidence) -> EvidenceRef:
    return EvidenceRef(**{name: getattr(item, name) for name in EvidenceRef.model_fields})
