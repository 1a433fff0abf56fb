"""What people add without a panel: `accept`, `reject`, `retire`, `outcome` and `record`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import Literal

from council.app.deliberate.assumptions import typed_assumptions
from council.app.due import checker_for
from council.app.evidence_request import review_date, user_text
from council.app.log.read import Log, load_entry, load_timeline, read_log, replayed
from council.app.log.recording import Recorded, commit_entry, save_entry, start_entry
from council.app.log.removed import find_or_restore
from council.app.workspace import Workspace
from council.model.base import digest
from council.model.entry import STATUS_AFTER, Entry, Meta, Rating
from council.model.errors import CouncilError
from council.model.evidence import Anchor
from council.model.state import Decision, EntrySummary
from council.model.synthesis import Synthesis
from council.model.text import clip
from council.repo.commit import is_committed

RulingKind = Literal["accept", "reject", "retire"]

_stated = attrgetter(
    "kind", "author", "title", "text", "rating", "paths", "supersedes", "review_by"
)


def rule(
    workspace: Workspace,
    kind: RulingKind,
    reference: str,
    why: str = "",
    review_by: date | None = None,
    commit: bool = True,
    author: str | None = None,
    settle: bool = True,
) -> Recorded:
    """Records an acceptance, a rejection or a retirement.

    With `settle`, accepting with a reason also settles whatever the decision is due for.
    """
    text = user_text(workspace, why, "The reason") if why.strip() else ""
    log, decision = find_or_restore(workspace, reference)
    settled = []
    if kind == "accept" and text and settle:
        with checker_for(workspace) as checker:
            settled = checker.reasons([decision])[decision.id]
    advice = _verdict(workspace, decision, decision.latest)
    path, identity = start_entry(workspace, kind, decision.title, decision, author=author)
    meta = Meta(
        **identity,
        text=text,
        review_by=review_date(review_by),
        anchor=Anchor(head=workspace.repo.head()),
        settles=[reason.key for reason in settled],
        facts=[reason.fact for reason in settled],
        earlier=advice.meta.id if advice else None,
    )
    _check_effect(workspace, log, decision, Entry(path, meta))
    return _add(workspace, Entry(path, meta), [decision], advice, commit)


def outcome(
    workspace: Workspace,
    reference: str,
    rating: Rating,
    text: str = "",
    commit: bool = True,
    author: str | None = None,
) -> Recorded:
    text = user_text(workspace, text, "The text") if text.strip() else ""
    _, decision = find_or_restore(workspace, reference)
    advice = _verdict(workspace, decision, decision.advice_before())
    with checker_for(workspace) as checker:
        since = checker.since(decision)
    path, identity = start_entry(workspace, "outcome", decision.title, decision, rating, author)
    meta = Meta(
        **identity,
        text=text,
        rating=rating,
        anchor=Anchor(head=workspace.repo.head()),
        facts=since,
        earlier=advice.meta.id if advice else None,
    )
    return _add(workspace, Entry(path, meta), [decision], advice, commit)


def record(
    workspace: Workspace,
    title: str,
    why: str = "",
    paths: Sequence[str] = (),
    notes: Sequence[str] = (),
    assumptions: Sequence[str] = (),
    tripwires: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    review_by: date | None = None,
    commit: bool = True,
) -> Recorded:
    title = clip(user_text(workspace, title, "The title"), 200)
    reasons = [user_text(workspace, each, "The reason") for each in (why, *notes) if each.strip()]
    code = checker_for(workspace).code
    governed = [workspace.relative(path) for path in paths]
    synthesis = Synthesis(
        title=title,
        verdict=title,
        recommendation="\n".join(reasons),
        assumptions=typed_assumptions(workspace, code, assumptions, tripwires),
        paths=governed,
        confidence="high",
    )
    log = read_log(workspace)
    path, identity = start_entry(workspace, "record", title, None)
    meta = Meta(
        **identity,
        paths=governed,
        supersedes=_superseded(log, supersedes, title),
        review_by=review_date(review_by),
        anchor=Anchor(head=workspace.repo.head(), branch=workspace.repo.branch()),
        watched={pattern: code.fingerprint(pattern) for pattern in governed},
    )
    namesakes = [each for each in log.decisions if each.title == title]
    return _add(workspace, Entry(path, meta, synthesis), namesakes, None, commit)


def _verdict(
    workspace: Workspace, decision: Decision, summary: EntrySummary | None
) -> Entry | None:
    """That verdict in full; without one, the existing ADR that the decision began as."""
    wanted = summary.id if summary else decision.id
    return next((e for e in load_timeline(workspace, decision)[0] if e.meta.id == wanted), None)


def _superseded(log: Log, references: Sequence[str], title: str) -> list[str]:
    """Finds the ids of the decisions that a new record supersedes.

    On a rerun, `last` or a word of the title must not find the first run's record.
    """

    def is_first_run(decision: Decision) -> bool:
        supersedes = any(entry.supersedes for entry in decision.entries)
        return decision.title == title and supersedes and not decision.id.endswith((*references,))

    before = replace(log, decisions=[each for each in log.decisions if not is_first_run(each)])
    return [before.find(reference).id for reference in references]


def _check_effect(workspace: Workspace, log: Log, decision: Decision, ruling: Entry) -> None:
    """Refuses a ruling that would not give the decision the status that it names."""
    after = replayed(workspace, log, decision, EntrySummary.of(ruling))
    if after.status != STATUS_AFTER[ruling.meta.kind]:
        raise CouncilError(
            f"{decision.id} would stay {after.why_status}, so nothing was recorded.",
            "Rule on its successor instead; rejecting that brings this one back."
            if after.superseded_by
            else "",
        )


def _add(
    workspace: Workspace,
    entry: Entry,
    decisions: Sequence[Decision],
    earlier: Entry | None,
    commit: bool,
) -> Recorded:
    """Saves and commits the entry, unless an unfinished run wrote it to one of `decisions`."""
    found = (_unfinished(workspace, entry, decision) for decision in decisions)
    written = next(filter(None, found), None)
    entry = written or entry
    if not written:
        save_entry(workspace, entry, earlier)
    mark = _commit_mark(workspace, entry.meta.id)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    recorded = commit_entry(workspace, entry, commit, earlier, reused=bool(written))
    mark.unlink(missing_ok=True)
    return recorded


def _commit_mark(workspace: Workspace, entry_id: str) -> Path:
    """A file that exists while the entry is being committed. Git may finish that after a kill."""
    return workspace.repo.worktree_cache / f"committing-{digest(entry_id)}"


def _unfinished(workspace: Workspace, entry: Entry, decision: Decision) -> Entry | None:
    """The decision's last ruling or outcome, if it says the same and its run did not finish."""
    new = entry.meta
    is_outcome = new.kind == "outcome"
    alike = [each for each in decision.entries if (each.kind == "outcome") == is_outcome]
    if not alike or not (is_outcome or decision.status == STATUS_AFTER[new.kind]):
        return None
    last = alike[-1]
    if _stated(last) != _stated(new) or not {*new.settles} <= {*last.settles}:
        return None
    killed = _commit_mark(workspace, last.id).exists()
    if not killed and is_committed(workspace.repo, f"{last.path}/meta.json"):
        return None
    written = load_entry(workspace, last)
    return written if written.synthesis == entry.synthesis else None
