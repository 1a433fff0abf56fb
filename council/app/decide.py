"""`council decide`: deliberate, record, commit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from council.app.hearing import Hearing
from council.app.inquiry import open_inquiry, user_text
from council.app.log import Log, load_entry, read_log
from council.app.recording import Recorded, commit_entry, save_entry
from council.app.requests import DecideRequest, Observer
from council.app.verdicts import verdict_entry
from council.app.workspace import Workspace
from council.engine.schemas import on_the_wire
from council.evidence.collect import collect
from council.evidence.inquiry import Inquiry
from council.model.base import ABSTAIN, INCONCLUSIVE, Ballot, digest
from council.model.brief import Brief
from council.model.errors import CouncilError
from council.model.evidence import Pack
from council.model.limits import MAX_OPTIONS
from council.model.state import Decision
from council.model.text import one_line
from council.repo.objects import list_tree
from council.repo.repository import literal

MERGE_QUESTION = "Should this change merge?"


@dataclass(frozen=True)
class Plan:
    """Everything `decide` works out before it calls a model."""

    brief: Brief
    input_key: str
    log: Log
    extends: Decision | None


async def decide(workspace: Workspace, request: DecideRequest, observer: Observer) -> Recorded:
    _check_gate(request)
    inquiry = open_inquiry(workspace, request.subject)
    async with Hearing(workspace, request.panel, inquiry, observer) as hearing:
        plan = plan_decision(hearing, inquiry, request.options)
        supersedes = [plan.log.find(reference).id for reference in request.supersedes]
        same = [
            (decision, entry)
            for decision in plan.log.decisions
            for entry in decision.entries
            if entry.input_key == plan.input_key and entry.supersedes == supersedes
        ]
        same.sort(key=lambda pair: pair[1].time)
        if same and same[-1][1].complete and not request.panel.fresh:
            entry = load_entry(workspace, same[-1][1])
            return commit_entry(workspace, entry, request.panel.commit, reused=True)

        brief = plan.brief
        if request.panel.fresh:  # a new spool, which an interrupted fresh run finds again
            brief = replace(brief, seed=digest(brief.seed, [entry.id for _, entry in same]))
        heard = await hearing.hear(brief)
    extends = plan.extends or (same[-1][0] if same else None)
    fields = {"input_key": plan.input_key, "supersedes": supersedes}
    entry = verdict_entry(hearing, brief, heard, "decide", extends, **fields)
    save_entry(workspace, entry)
    if entry.meta.complete:
        heard.spool.clear()
    return commit_entry(workspace, entry, request.panel.commit)


def plan_decision(hearing: Hearing, inquiry: Inquiry, options: Sequence[str]) -> Plan:
    workspace = hearing.workspace
    choices = _options(workspace, inquiry, options)
    question = inquiry.question or MERGE_QUESTION
    log = read_log(workspace)
    extends = _extended(workspace, inquiry, question, log)
    others = [
        each for each in log.decisions if each is not extends and not _asks(each, inquiry.question)
    ]
    pack = collect(workspace.repo, replace(inquiry, window=hearing.window, decisions=others))
    key = hearing.input_key(question, choices, _material(inquiry, pack))
    ballot: Ballot = "options" if choices else "open" if inquiry.question else "change"
    brief = Brief(question, ballot, pack, key, choices, hearing.mode, hearing.request.research)
    return Plan(brief, key, log, extends)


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
    return added, unread, pack.anchor.patch or [(item.kind, item.text) for item in pack.items]


def _asks(decision: Decision, question: str | None) -> bool:
    """An earlier answer to this very question would anchor the seats, so it is not evidence."""
    return any(entry.question == question for entry in decision.entries[:1])


def _extended(workspace: Workspace, inquiry: Inquiry, question: str, log: Log) -> Decision | None:
    """The decision on the same question whose record was added on this branch."""
    subject = inquiry.subject
    candidates = [each for each in log.decisions if _asks(each, question)]
    if not candidates or not subject.base or not subject.head:
        return None
    records = literal(workspace.settings.records)
    at_base = list_tree(workspace.repo, subject.base, records)
    for decision in candidates:
        first = decision.entries[0]
        # A branch stacked on another, or an uncommitted record, brings other branches' decisions.
        ours = (
            None in (subject.branch, first.anchor.branch) or first.anchor.branch == subject.branch
        )
        if ours and f"{first.path}/meta.json" not in at_base:
            return decision
    return None
