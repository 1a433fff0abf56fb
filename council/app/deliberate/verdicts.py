"""Turns what a panel said into a committed entry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from council.app.deliberate.assumptions import carried_forward, valid_tripwires
from council.app.deliberate.gate import mark_gate_passed_locally
from council.app.log.recording import Recorded, commit_entry, save_entry, start_entry
from council.app.panel.session import PanelResult
from council.model.deliberation import DeliberationInput
from council.model.entry import Entry, Kind, Meta
from council.model.errors import CouncilError
from council.model.evidence import (
    Anchor,
    Evidence,
    EvidencePack,
    EvidenceRef,
    Fact,
    parse_numbered,
    spans_of,
    subject_fingerprint,
)
from council.model.labels import without_labels
from council.model.state import Decision
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import one_line
from council.repo.repository import Repository
from council.repo.source_tree import SourceTree
from council.source.kinds import is_changelog_or_generated

_MOST_WATCHED_EVIDENCE = 20


@dataclass(frozen=True)
class VerdictDetails:
    """What a use case knows about its entry that the panel's result does not say."""

    kind: Kind
    decision: Decision | None
    timeline: Sequence[Entry]  # the decision's earlier entries
    author: str | None
    input_key: str | None
    earlier: Entry | None = None  # the verdict to measure against; by default the last one
    paths: Sequence[str] = ()  # the governed paths, where they are settled already
    supersedes: Sequence[str] = ()
    review_by: date | None = None
    settles: Sequence[str] = ()
    since: Sequence[Fact] = ()  # what has happened to the code since the decision
    correction: str = ""
    nudge_key: str | None = None
    sources_key: str | None = None


def record_verdict(result: PanelResult, details: VerdictDetails) -> Recorded:
    """Saves and commits a panel's result."""
    session, workspace = result.session, result.session.workspace
    # On the default branch, the record of an unmerged change would read as accepted.
    if session.branch and workspace.repo.branch() != session.branch:
        raise CouncilError(
            f"The checkout left {session.branch} while the panel sat, so nothing was recorded.",
            "Switch back and run the same command; the replies are kept.",
        )
    verdicts = [entry for entry in details.timeline if entry.synthesis]
    earlier = details.earlier or (verdicts[-1] if verdicts else None)
    entry = _entry(result, verdicts, replace(details, earlier=earlier))
    mark_gate_passed_locally(workspace, entry)
    save_entry(workspace, entry, earlier)
    if entry.meta.complete:  # otherwise the next run asks only the seats that were missing
        result.spool.clear()
    return commit_entry(workspace, entry, session.request.commit, earlier)


def _entry(result: PanelResult, verdicts: list[Entry], details: VerdictDetails) -> Entry:
    session, inputs, replies = result.session, result.inputs, result.deliberation.replies
    workspace, pack, code = session.workspace, inputs.pack, session.code
    synthesis = _grounded(result, verdicts)
    panel, chair = session.seating.panel, session.seating.chair
    seated = [seat.name for seat in panel]
    paths = [*details.paths] or _governed_paths(inputs, synthesis)
    if details.kind == "nudge" and details.earlier:  # it is about the code as it was then
        anchor, watched = details.earlier.meta.anchor, details.earlier.meta.watched
        paths = details.earlier.meta.paths
    else:
        anchor, watched = _anchor(workspace.repo, pack), _watched(code, paths, pack, verdicts)
    label = synthesis.ruling or synthesis.verdict
    path, identity = start_entry(
        workspace, details.kind, synthesis.title, details.decision, label, details.author
    )
    meta = Meta(
        **identity,
        question=inputs.question,
        ballot=inputs.ballot,
        text=details.correction,
        paths=paths,
        supersedes=[*details.supersedes],
        review_by=details.review_by,
        settles=[*details.settles],
        input_key=details.input_key,
        sources_key=details.sources_key,
        anchor=anchor,
        options=[*inputs.options],
        mode=inputs.mode,
        research=inputs.research,
        panel=panel,
        outside_chair=chair.info if chair and chair.name not in seated else None,
        evidence=[_reference(item) for item in (*pack.items, *replies.fetched)],
        lookups=sorted(replies.lookups, key=lambda each: (each.stage, each.seat)),
        omitted=pack.omitted,
        facts=[*details.since, *pack.facts],
        calls=replies.calls,
        absences=replies.absences,
        seconds=result.seconds,
        nudge_key=details.nudge_key,
        earlier=details.earlier.meta.id if details.earlier else None,
        watched=watched,
        claims=[*inputs.earlier.claims] if inputs.earlier else [],
        vanished=vanished(code, [each for entry in verdicts for each in entry.verdict.findings]),
    )
    opinions = [replies.opinions[name] for name in seated if name in replies.opinions]
    reviews = [replies.reviews[name] for name in seated if name in replies.reviews]
    return without_labels(Entry(path, meta, synthesis, opinions, reviews))


def _governed_paths(inputs: DeliberationInput, synthesis: Synthesis) -> list[str]:
    """A change governs the files that it edits, and a question those that the chair named."""
    if inputs.ballot != "change":
        return synthesis.paths
    changed = [file.path for file in inputs.pack.anchor.files]
    return [path for path in changed if not is_changelog_or_generated(path)] or changed


def _anchor(repo: Repository, pack: EvidencePack) -> Anchor:
    """The evidence's anchor, with what is needed to find the change again after a merge."""
    anchor = pack.anchor
    uncommitted = not anchor.head or repo.resolve(anchor.head, "tree") != anchor.tree
    subjects = [subject_fingerprint(item.title) for item in pack.items if item.kind == "commit"]
    return anchor.model_copy(update={"uncommitted": uncommitted, "subjects": subjects})


def _watched(
    code: SourceTree, paths: list[str], pack: EvidencePack, verdicts: list[Entry]
) -> dict[str, str]:
    """Fingerprints by which a later verdict can tell which of these paths have changed."""
    shown = [item.path for item in pack.items if item.path][:_MOST_WATCHED_EVIDENCE]
    watched = [*(paths or shown), *(path for entry in verdicts for path in entry.meta.watched)]
    return {pattern: code.fingerprint(pattern) for pattern in watched}


def _grounded(result: PanelResult, verdicts: list[Entry]) -> Synthesis:
    """The synthesis with only those paths and tripwires that mean something in this repository."""
    synthesis, earlier = result.deliberation.synthesis, result.inputs.earlier
    if synthesis.chair is None and verdicts:  # --quick writes no prose, and must not erase any
        last = verdicts[-1].verdict
        kept = {
            "title": last.title,
            "paths": last.paths,
            "assumptions": [] if earlier else last.assumptions,
        }
        synthesis = synthesis.model_copy(update=kept)
    code, assumptions = result.session.code, synthesis.assumptions
    if earlier:  # an ADR's claims are read from it afresh each time
        carried = carried_forward(earlier.synthesis, synthesis)
        assumptions = [x for x in carried if x.tripwires or x.text not in earlier.claims]
    named = dict.fromkeys(path.strip().removeprefix("./").rstrip("/") for path in synthesis.paths)
    paths = [path for path in named if path.strip("*/.") and code.paths.matching(path)]
    before = [*(entry.verdict for entry in verdicts), *([earlier.synthesis] if earlier else [])]
    watched = {wire for each in before for old in each.assumptions for wire in old.tripwires}
    synthesis = synthesis.model_copy(update={"assumptions": assumptions, "paths": paths})
    tip = result.session.evidence_request.subject.head
    return valid_tripwires(code, synthesis, tip, watched)


def vanished(code: SourceTree, findings: Sequence[PooledFinding]) -> list[str]:
    """Earlier findings whose quoted line is gone or, where they objected to a removal, is back."""
    cited = [each for each in findings if each.citation.path and each.citation.quoted]
    contents = code.read({finding.citation.path or "" for finding in cited})
    texts = {path: one_line(content.decode(errors="replace")) for path, content in contents}
    gone = set()
    for finding in cited:
        is_there = finding.citation.quoted in texts.get(finding.citation.path or "", "")
        if is_there == (finding.citation.side == "old"):
            gone.add(finding.fingerprint)
    return sorted(gone)


def _reference(item: Evidence) -> EvidenceRef:
    """What a record keeps of an item. Of a file's diff, that includes which lines were shown."""
    kept = {name: getattr(item, name) for name in EvidenceRef.model_fields}
    if item.path and item.kind.endswith("diff"):
        if lines := parse_numbered(item.text):
            kept["spans"] = spans_of(line.number for line in lines if line.mark != "-")
        else:
            kept["excerpt"] = item.text  # the file was only described, in a line
    return EvidenceRef(**kept)
