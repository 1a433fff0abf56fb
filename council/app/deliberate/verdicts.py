"""Turns what a panel said into a committed entry."""

from collections.abc import Sequence
from typing import Any

from council.app.deliberate.assumptions import armed, carried_forward
from council.app.deliberate.gate import mark_gate_passed_locally
from council.app.log.recording import Recorded, commit_entry, save_entry, start_entry
from council.app.panel.session import Heard
from council.model.entry import Entry, Kind
from council.model.errors import CouncilError
from council.model.evidence import Evidence, EvidenceRef, subject_fingerprint
from council.model.state import Decision
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import one_line
from council.source.kinds import follows_others
from council.staleness.tripwires import Code

_MOST_WATCHED_EVIDENCE = 20


def record_verdict(
    heard: Heard,
    kind: Kind,
    decision: Decision | None = None,
    timeline: Sequence[Entry] = (),
    **fields: Any,
) -> Recorded:
    """`timeline` holds the decision's earlier entries; `fields` add to or override the meta."""
    hearing = heard.hearing
    # On the default branch, the record of an unmerged change would read as accepted.
    if hearing.branch and hearing.workspace.repo.branch() != hearing.branch:
        raise CouncilError(
            f"The checkout left {hearing.branch} while the panel sat, so nothing was recorded.",
            "Switch back and run the same command; the replies are kept.",
        )
    verdicts = [entry for entry in timeline if entry.synthesis]
    entry = verdict_entry(heard, kind, decision, verdicts, fields)
    earlier = next((each for each in verdicts if each.meta.id == entry.meta.earlier), None)
    mark_gate_passed_locally(hearing.workspace, entry)
    save_entry(hearing.workspace, entry, earlier)
    if entry.meta.complete:  # otherwise the next run asks only the seats that were missing
        heard.spool.clear()
    return commit_entry(hearing.workspace, entry, hearing.request.commit, earlier)


def verdict_entry(
    heard: Heard,
    kind: Kind,
    decision: Decision | None,
    verdicts: list[Entry],
    fields: dict[str, Any],
) -> Entry:
    hearing, brief, minutes = heard.hearing, heard.brief, heard.deliberation.minutes
    workspace, pack, subject = hearing.workspace, brief.pack, hearing.inquiry.subject
    code = Code(workspace.repo, subject.tree, workspace.settings.records)
    said = _grounded(heard, code, verdicts)
    members, chair = hearing.seating.members, hearing.seating.chair
    seated = [member.name for member in members]
    changed = [file.path for file in pack.anchor.files]
    changed = [path for path in changed if not follows_others(path)] or changed
    paths = fields.get("paths") or (changed if brief.ballot == "change" else said.paths)
    shown = [item.path for item in pack.items if item.path][:_MOST_WATCHED_EVIDENCE]
    watched = [*(paths or shown), *(path for entry in verdicts for path in entry.meta.watched)]
    uncommitted = not subject.head or workspace.repo.resolve(subject.head, "tree") != subject.tree
    subjects = [subject_fingerprint(item.title) for item in pack.items if item.kind == "commit"]
    described = {
        "question": brief.question,
        "ballot": brief.ballot,
        "options": list(brief.options),
        "mode": brief.mode,
        "research": brief.research,
        "panel": [member.info for member in members],
        "outside_chair": chair.info if chair and chair.name not in seated else None,
        "anchor": pack.anchor.model_copy(update={"uncommitted": uncommitted, "subjects": subjects}),
        "evidence": [_reference(item) for item in pack.items],
        "omitted": pack.omitted,
        "facts": pack.facts,
        "calls": minutes.calls,
        "absences": minutes.absences,
        "seconds": heard.seconds,
        "earlier": verdicts[-1].meta.id if verdicts else None,
        "watched": {pattern: code.fingerprint(pattern) for pattern in watched},
        "vanished": vanished(code, [each for e in verdicts for each in e.verdict.findings]),
    }
    label = said.ruling or said.verdict
    details: dict[str, Any] = described | fields | {"paths": paths}
    path, meta = start_entry(workspace, kind, said.title, decision, label, **details)
    opinions = [minutes.opinions[name] for name in seated if name in minutes.opinions]
    reviews = [minutes.reviews[name] for name in seated if name in minutes.reviews]
    return Entry(path, meta, said, opinions, reviews)


def _grounded(heard: Heard, code: Code, verdicts: list[Entry]) -> Synthesis:
    """The synthesis with only those paths and tripwires that mean something in this repository."""
    said, earlier = heard.deliberation.synthesis, heard.brief.earlier
    if said.chair is None and verdicts:  # --quick writes no prose, and must not erase any
        last = verdicts[-1].verdict
        kept = {
            "title": last.title,
            "paths": last.paths,
            "assumptions": [] if earlier else last.assumptions,
        }
        said = said.model_copy(update=kept)
    assumptions = carried_forward(earlier.synthesis, said) if earlier else said.assumptions
    named = dict.fromkeys(path.strip().removeprefix("./").rstrip("/") for path in said.paths)
    paths = [path for path in named if path.strip("*/.") and code.paths.matching(path)]
    return armed(code, said.model_copy(update={"assumptions": assumptions, "paths": paths}))


def vanished(code: Code, findings: Sequence[PooledFinding]) -> list[str]:
    """Earlier findings whose quoted line is gone or, where they objected to a removal, is back."""
    cited = [each for each in findings if each.citation.path and each.citation.quoted]
    contents = code.read({finding.citation.path or "" for finding in cited})
    texts = {path: one_line(content.decode(errors="replace")) for path, content in contents}
    return sorted(
        {
            each.fingerprint
            for each in cited
            if (each.citation.quoted in texts.get(each.citation.path or "", ""))
            == (each.citation.side == "old")
        }
    )


def _reference(item: Evidence) -> EvidenceRef:
    return EvidenceRef(**{name: getattr(item, name) for name in EvidenceRef.model_fields})
