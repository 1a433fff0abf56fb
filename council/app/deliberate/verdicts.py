"""Turns what a panel said into a committed entry."""

from collections.abc import Sequence
from typing import Any

from council.app.deliberate.assumptions import carried_forward, valid_tripwires
from council.app.deliberate.gate import mark_gate_passed_locally
from council.app.log.recording import Recorded, commit_entry, save_entry, start_entry
from council.app.panel.session import PanelResult
from council.model.entry import Entry, Kind
from council.model.errors import CouncilError
from council.model.evidence import Evidence, EvidenceRef, subject_fingerprint
from council.model.state import Decision
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import one_line
from council.source.kinds import is_changelog_or_generated
from council.staleness.tripwires import SourceTree

_MOST_WATCHED_EVIDENCE = 20


def record_verdict(
    panel_result: PanelResult,
    kind: Kind,
    decision: Decision | None = None,
    timeline: Sequence[Entry] = (),
    **fields: Any,
) -> Recorded:
    """`timeline` holds the decision's earlier entries; `fields` add to or override the meta."""
    session = panel_result.session
    # On the default branch, the record of an unmerged change would read as accepted.
    if session.branch and session.workspace.repo.branch() != session.branch:
        raise CouncilError(
            f"The checkout left {session.branch} while the panel sat, so nothing was recorded.",
            "Switch back and run the same command; the replies are kept.",
        )
    verdicts = [entry for entry in timeline if entry.synthesis]
    entry = verdict_entry(panel_result, kind, decision, verdicts, fields)
    earlier = next((each for each in verdicts if each.meta.id == entry.meta.earlier), None)
    mark_gate_passed_locally(session.workspace, entry)
    save_entry(session.workspace, entry, earlier)
    if entry.meta.complete:  # otherwise the next run asks only the seats that were missing
        panel_result.spool.clear()
    return commit_entry(session.workspace, entry, session.request.commit, earlier)


def verdict_entry(
    panel_result: PanelResult,
    kind: Kind,
    decision: Decision | None,
    verdicts: list[Entry],
    fields: dict[str, Any],
) -> Entry:
    session, inputs, replies = (
        panel_result.session,
        panel_result.inputs,
        panel_result.deliberation.replies,
    )
    workspace, pack, subject = session.workspace, inputs.pack, session.evidence_request.subject
    code = SourceTree(workspace.repo, subject.tree, workspace.settings.records)
    said = _grounded(panel_result, code, verdicts)
    members, chair = session.seating.members, session.seating.chair
    seated = [member.name for member in members]
    changed = [file.path for file in pack.anchor.files]
    changed = [path for path in changed if not is_changelog_or_generated(path)] or changed
    paths = fields.get("paths") or (changed if inputs.ballot == "change" else said.paths)
    shown = [item.path for item in pack.items if item.path][:_MOST_WATCHED_EVIDENCE]
    watched = [*(paths or shown), *(path for entry in verdicts for path in entry.meta.watched)]
    uncommitted = not subject.head or workspace.repo.resolve(subject.head, "tree") != subject.tree
    subjects = [subject_fingerprint(item.title) for item in pack.items if item.kind == "commit"]
    described = {
        "question": inputs.question,
        "ballot": inputs.ballot,
        "options": list(inputs.options),
        "mode": inputs.mode,
        "research": inputs.research,
        "panel": [member.info for member in members],
        "outside_chair": chair.info if chair and chair.name not in seated else None,
        "anchor": pack.anchor.model_copy(update={"uncommitted": uncommitted, "subjects": subjects}),
        "evidence": [_reference(item) for item in pack.items],
        "omitted": pack.omitted,
        "facts": pack.facts,
        "calls": replies.calls,
        "absences": replies.absences,
        "seconds": panel_result.seconds,
        "earlier": verdicts[-1].meta.id if verdicts else None,
        "watched": {pattern: code.fingerprint(pattern) for pattern in watched},
        "vanished": vanished(code, [each for e in verdicts for each in e.verdict.findings]),
    }
    label = said.ruling or said.verdict
    details: dict[str, Any] = described | fields | {"paths": paths}
    path, meta = start_entry(workspace, kind, said.title, decision, label, **details)
    opinions = [replies.opinions[name] for name in seated if name in replies.opinions]
    reviews = [replies.reviews[name] for name in seated if name in replies.reviews]
    return Entry(path, meta, said, opinions, reviews)


def _grounded(panel_result: PanelResult, code: SourceTree, verdicts: list[Entry]) -> Synthesis:
    """The synthesis with only those paths and tripwires that mean something in this repository."""
    said, earlier = panel_result.deliberation.synthesis, panel_result.inputs.earlier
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
    return valid_tripwires(
        code, said.model_copy(update={"assumptions": assumptions, "paths": paths})
    )


def vanished(code: SourceTree, findings: Sequence[PooledFinding]) -> list[str]:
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
