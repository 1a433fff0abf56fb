"""`council decide`: deliberate, record, commit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from council.app.deliberate.original import told_so_far
from council.app.deliberate.precedent import (
    MERGE_QUESTION,
    extended_decision,
    last_word,
    may_open_gate,
    note_own,
    other_decisions,
    same_input,
)
from council.app.deliberate.verdicts import record_verdict
from council.app.inquiry import open_inquiry, review_date, user_text
from council.app.log.read import Log, load_entry, load_timeline, read_log
from council.app.log.recording import (
    Recorded,
    commit_entry,
    ensure_writable,
    save_entry,
    start_entry,
)
from council.app.panel.hearing import Hearing
from council.app.requests import DecideRequest, Observer
from council.app.workspace import Workspace
from council.engine.schemas import on_the_wire
from council.evidence.collect import changes_of, collect
from council.evidence.inquiry import Inquiry
from council.model.base import ABSTAIN, INCONCLUSIVE, Ballot, digest
from council.model.brief import Brief
from council.model.entry import Entry, Meta
from council.model.errors import CouncilError
from council.model.evidence import Fact, Pack
from council.model.limits import MAX_OPTIONS
from council.model.state import Decision
from council.model.text import one_line
from council.repo.diff import FileChange
from council.repo.subject import Subject

_MOST_FACTS = 8
_NOT_RESTATED = {
    "format",
    "id",
    "decision",
    "kind",
    "parents",
    "time",
    "author",
    "title",
    "calls",
    "earlier",
}


@dataclass(frozen=True)
class Plan:
    """Everything `decide` works out before it calls a model."""

    brief: Brief
    input_key: str
    log: Log
    extends: Decision | None


async def decide(workspace: Workspace, request: DecideRequest, observer: Observer) -> Recorded:
    _check_gate(request)
    review_date(request.review_by)
    inquiry = open_inquiry(workspace, request.subject)
    async with Hearing(workspace, request.panel, inquiry, observer) as hearing:
        return await follow_plan(hearing, plan_decision(hearing, inquiry, request.options), request)


async def follow_plan(hearing: Hearing, plan: Plan, request: DecideRequest) -> Recorded:
    workspace = hearing.workspace
    supersedes = [plan.log.find(reference).id for reference in request.supersedes]
    same = same_input(workspace, hearing.inquiry.subject, plan.log, plan.input_key)
    same = [pair for pair in same if pair[1].supersedes == supersedes]
    decision = plan.extends or (same[-1][0] if same else None)
    known = None
    if same and not request.panel.fresh:
        known = load_entry(workspace, last_word(*same[-1]))
        if request.gate and not may_open_gate(workspace, known):
            known = None
        elif known.meta.complete:
            return _reuse(workspace, same[-1][0], known, request)

    brief = plan.brief
    if request.panel.fresh:  # a new spool, which an interrupted fresh run finds again
        brief = replace(brief, seed=digest(brief.seed, [entry.id for _, entry in same]))
    ensure_writable(workspace)
    heard = await hearing.hear(brief)
    minutes = heard.deliberation.minutes
    if (
        known
        and minutes.opinions.keys() == known.stances.keys()
        and all(c.resumed for c in minutes.calls)
    ):
        return _reuse(workspace, same[-1][0], known, request)  # the same seats are still missing
    return record_verdict(
        heard,
        "decide",
        decision,
        load_timeline(workspace, decision)[0] if decision else [],
        author=request.author,
        input_key=plan.input_key,
        supersedes=supersedes,
        review_by=request.review_by,
    )


def _reuse(
    workspace: Workspace, decision: Decision, entry: Entry, request: DecideRequest
) -> Recorded:
    """The entry is restated if the log would otherwise go on showing another patch or date."""
    meta, reviewed = entry.meta, decision.change
    outdated = reviewed is not None and reviewed.anchor.patch != meta.anchor.patch
    if outdated or request.review_by not in (None, decision.review_by):
        kept = {
            name: getattr(meta, name) for name in Meta.model_fields if name not in _NOT_RESTATED
        }
        kept["review_by"] = request.review_by or meta.review_by
        path, restated = start_entry(
            workspace, "decide", meta.title, decision, entry.verdict.verdict, request.author, **kept
        )
        earned = may_open_gate(workspace, entry)
        entry = replace(entry, path=path, meta=restated)
        save_entry(workspace, entry)
        if earned:
            note_own(workspace, entry)
    return commit_entry(workspace, entry, request.panel.commit, reused=True)


def plan_decision(hearing: Hearing, inquiry: Inquiry, options: Sequence[str]) -> Plan:
    workspace = hearing.workspace
    choices = _options(workspace, inquiry, options)
    question = inquiry.question or MERGE_QUESTION
    log = read_log(workspace)
    extends = extended_decision(workspace, inquiry.subject, question, log)
    others = other_decisions(log, extends, inquiry.question)
    corrections = (
        told_so_far(load_timeline(workspace, extends)[0], ["correction"]) if extends else []
    )
    changes = changes_of(workspace.repo, inquiry)
    facts = _governance(workspace, inquiry.subject, changes, others)
    given = [*inquiry.given, *corrections]
    inquiry = replace(hearing.fitted(inquiry), decisions=others, given=given, facts=facts)
    pack = collect(workspace.repo, inquiry, changes)
    key = hearing.input_key(question, choices, _material(inquiry, pack))
    ballot: Ballot = "options" if choices else "open" if inquiry.question else "change"
    brief = Brief(question, ballot, pack, key, choices, hearing.mode, hearing.request.research)
    return Plan(brief, key, log, extends)


def _governance(
    workspace: Workspace, subject: Subject, changes: list[FileChange], decisions: list[Decision]
) -> list[Fact]:
    if not (changes and any(decision.stands for decision in decisions)):
        return []
    from council.app.staleness.governance import governance_facts

    facts = governance_facts(workspace, subject, [each.anchored for each in changes], decisions)
    return facts[:_MOST_FACTS]


def _check_gate(request: DecideRequest) -> None:
    if request.gate and request.panel.quick:
        raise CouncilError("--gate needs reviews and a chair, which --quick skips.", "Drop one.")
    if request.gate and request.subject.question is not None:
        remedy = "Drop the question, and say what matters with --note."
        raise CouncilError("--gate passes only on approving a change, not on a question.", remedy)


def _options(workspace: Workspace, inquiry: Inquiry, given: Sequence[str]) -> tuple[str, ...]:
    options = tuple(one_line(user_text(workspace, option, "An option")) for option in given)
    if not options:
        return ()
    if inquiry.question is None:
        raise CouncilError(
            "--option needs a question.", 'Try: council decide "Which one?" --option …'
        )
    distinct = {on_the_wire(option) for option in options} - {ABSTAIN, INCONCLUSIVE}
    if len(distinct) != len(options) or not 2 <= len(options) <= MAX_OPTIONS:
        cause = f"A closed vote needs 2 to {MAX_OPTIONS} different options"
        raise CouncilError(f"{cause}, none named {ABSTAIN} or {INCONCLUSIVE}.")
    return options


def _material(inquiry: Inquiry, pack: Pack) -> object:
    """What must stay the same for an earlier verdict to stand in for a new one."""
    added = [
        inquiry.notes,
        inquiry.context,
        [each.blob for each in pack.items if each.path in inquiry.files and each.kind == "file"],
    ]
    unread = sorted(omission.what for omission in pack.omitted if omission.unread)
    return (
        added,
        unread,
        pack.anchor.patch
        or [(each.kind, each.text) for each in pack.items if each.kind != "correction"],
    )
