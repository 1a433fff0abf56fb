"""What people add without a panel: `accept`, `reject`, `retire`, `outcome` and `record`."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from council.app.inquiry import review_date, user_text
from council.app.log.read import load_entry, load_timeline, read_log
from council.app.log.recording import Recorded, commit_entry, save_entry, start_entry
from council.app.log.removed import find_or_restore
from council.app.staleness.watch import Watch
from council.app.workspace import Workspace
from council.model.entry import Entry, Rating
from council.model.evidence import Anchor
from council.model.state import Decision, Header
from council.model.synthesis import Synthesis
from council.model.text import clip
from council.repo.commit import is_committed

Ruling = Literal["accept", "reject", "retire"]


def rule(
    workspace: Workspace,
    kind: Ruling,
    reference: str,
    why: str = "",
    review_by: date | None = None,
    commit: bool = True,
    author: str | None = None,
) -> Recorded:
    """Accepting with a reason also settles whatever the decision is due for."""
    text = user_text(workspace, why, "The reason") if why.strip() else ""
    _, decision = find_or_restore(workspace, reference)
    settled = []
    if kind == "accept" and text:
        with Watch(workspace) as watch:
            settled = watch.reasons([decision])[decision.id]
    advice = _verdict(workspace, decision, decision.latest)
    path, meta = start_entry(
        workspace,
        kind,
        decision.title,
        decision,
        author=author,
        text=text,
        review_by=review_date(review_by),
        anchor=Anchor(head=workspace.repo.head()),
        settles=[reason.key for reason in settled],
        facts=[reason.fact for reason in settled],
        earlier=advice and advice.meta.id,
    )
    return _add(workspace, Entry(path, meta), advice, commit)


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
    for last in decision.entries[-1:] if commit and workspace.settings.commit else ():
        # A run that was killed or refused before its commit is finished, not recorded twice.
        same = (last.kind, last.rating, last.text) == ("outcome", rating, text)
        if same and not is_committed(workspace.repo, f"{last.path}/meta.json"):
            return commit_entry(workspace, load_entry(workspace, last), commit, advice)
    with Watch(workspace) as watch:
        since = watch.since(decision)
    path, meta = start_entry(
        workspace,
        "outcome",
        decision.title,
        decision,
        label=rating,
        author=author,
        text=text,
        rating=rating,
        anchor=Anchor(head=workspace.repo.head()),
        facts=since,
        earlier=advice and advice.meta.id,
    )
    return _add(workspace, Entry(path, meta), advice, commit)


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
    from council.app.deliberate.assumptions import typed_assumptions

    title = clip(user_text(workspace, title, "The title"), 200)
    reasons = [user_text(workspace, each, "The reason") for each in (why, *notes) if each.strip()]
    code = Watch(workspace).code
    governed = [workspace.relative(path) for path in paths]
    said = Synthesis(
        title=title,
        verdict=title,
        recommendation="\n".join(reasons),
        assumptions=typed_assumptions(workspace, code, assumptions, tripwires),
        paths=governed,
        confidence="high",
    )
    log = read_log(workspace) if supersedes else None
    path, meta = start_entry(
        workspace,
        "record",
        title,
        None,
        paths=governed,
        supersedes=[log.find(each).id for each in supersedes] if log else [],
        review_by=review_date(review_by),
        anchor=Anchor(head=workspace.repo.head(), branch=workspace.repo.branch()),
        watched={pattern: code.fingerprint(pattern) for pattern in governed},
    )
    return _add(workspace, Entry(path, meta, said), None, commit)


def _verdict(workspace: Workspace, decision: Decision, header: Header | None) -> Entry | None:
    """That verdict in full; without one, the existing ADR that the decision began as."""
    wanted = header.id if header else decision.id
    return next((e for e in load_timeline(workspace, decision)[0] if e.meta.id == wanted), None)


def _add(workspace: Workspace, entry: Entry, earlier: Entry | None, commit: bool) -> Recorded:
    save_entry(workspace, entry, earlier)
    return commit_entry(workspace, entry, commit, earlier)
