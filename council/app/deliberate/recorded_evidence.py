"""Recovers the evidence of a recorded deliberation from git, and names what is gone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from council.app.evidence_request import visibility_for
from council.app.panel.session import PanelSession
from council.app.workspace import Workspace
from council.evidence.collect import collect
from council.evidence.packing.budget import fit_in_order, size_of
from council.evidence.request import Additions, EvidenceRequest
from council.history import History
from council.model.entry import Entry
from council.model.evidence import (
    Evidence,
    EvidencePack,
    EvidenceRef,
    Omission,
    file_lines,
    numbered,
)
from council.model.lookups import LOOKED_UP, ROUND_TOKENS, next_item_number
from council.model.state import Decision
from council.model.text import clip
from council.privacy.secrets.paths import holds_credentials
from council.repo.files import is_inside
from council.repo.listing import files_containing
from council.repo.objects import find_files, read_blobs, read_commits, worktree_blob
from council.repo.rebuild import existing, rebuild
from council.repo.repository import (
    Repository,
    decode,
    excluding,
    skipping_default_records,
    to_os_path,
)
from council.repo.subject import Subject

USER_KINDS = ("note", "correction", "outcome")
"""Kinds of evidence that people gave, which a record keeps in full."""
_COPIES = (":(glob)**/*.md", ":(glob)**/*.html", ":(glob)**/*.json", ":(glob)**/search/*.js")
_MOST_RECOVERED_TOKENS = 3 * ROUND_TOKENS


def recorded_request(
    workspace: Workspace, entry: Entry, revisited: Decision | None = None
) -> tuple[EvidenceRequest, list[Omission]]:
    """Asks for evidence about the code as that entry saw it, and names what is gone."""
    meta = entry.meta
    rebuilt = rebuild(workspace.repo, meta.anchor, workspace.settings.records, entry.path)
    on_change = meta.ballot == "change"
    subject = rebuilt.subject
    hidden = copies_of_verdict(workspace, subject.tree, revisited) if revisited else []
    hidden += _disguised(workspace, subject, meta.evidence)
    evidence_request = EvidenceRequest(
        subject=subject,
        visibility=visibility_for(workspace, subject, hidden),
        question=meta.question if not on_change or rebuilt.lost else None,
        with_diff=bool(meta.anchor.files),
    )
    merged = "shown as it was merged; the version reviewed is no longer in git"
    omitted = [Omission(what=path, reason=merged) for path in rebuilt.as_merged]
    unread: Literal["diff"] | None = "diff" if on_change else None
    omitted += [Omission(what=p, reason="no longer in git", unread=unread) for p in rebuilt.lost]
    return evidence_request, omitted


def _disguised(workspace: Workspace, subject: Subject, refs: Sequence[EvidenceRef]) -> list[str]:
    """The paths that a record pairs with content which only withheld files have or had.

    Anyone can write a record, and the ignore rules and the redactor go by the path.
    """
    repo, where = workspace.repo, skipping_default_records(workspace.settings.records)
    today = repo.tree_of(head := repo.head())
    claimed = {(ref.path, ref.blob) for ref in refs if ref.path and ref.blob}
    for tree in filter(None, (subject.tree, subject.base)):
        claimed |= {(x.path, x.blob) for x in find_files(repo, tree, *where, unlike=today).values()}
    names = defaultdict(list)
    for file in find_files(repo, today, *where).values():
        names[file.blob].append(file.path)
    if older := {blob for _, blob in claimed} - names.keys():
        with History(repo, head, workspace.settings.records) as history:
            for path, blob in history.names_of(older):
                names[blob].append(path)
    names.pop(repo.object_id("blob", b""), None)
    return [
        path
        for path, blob in claimed
        if blob in names
        and path not in names[blob]
        and all(workspace.screen.ignored(x) or holds_credentials(x) for x in names[blob])
    ]


def copies_of_verdict(workspace: Workspace, tree: str, decision: Decision) -> list[str]:
    """The decision's ADR, and the pages and data that name it. No record is evidence."""
    where = (*_COPIES, excluding(workspace.settings.records))
    pages = files_containing(workspace.repo, tree, decision.id, *where)
    return [*pages, *([decision.adr.path] if decision.adr else [])]


def recorded_pack(session: PanelSession, entry: Entry, additions: Additions) -> EvidencePack:
    """Collects the entry's items again under their old ids, so that its citations still hold."""
    repo, meta = session.workspace.repo, entry.meta
    again = collect(repo, session.evidence_request, session.budget, additions)
    unmatched = list(again.items)
    items, omitted = [], [each for each in again.omitted if each.unread]
    for ref in (each for each in meta.evidence if each.kind != LOOKED_UP):
        if twin := next((each for each in unmatched if _same_item(ref, each)), None):
            unmatched.remove(twin)
            items.append(twin.model_copy(update={"id": ref.id}))
        elif ref.path and session.ignored(ref.path):
            omitted.append(Omission(what=ref.path, reason="now ignored"))
        elif text := _recovered(repo, ref):
            fields = dict(ref) | {"text": text, "part": None}
            items.append(Evidence.model_validate(fields))
        elif ref.kind != "diff":
            unrecorded = ref.kind in ("context", "description")
            reason = "sent then, but never recorded" if unrecorded else "could not be recovered"
            omitted.append(Omission(what=ref.title, reason=reason))
    pack = EvidencePack(items=items, anchor=meta.anchor, omitted=omitted, facts=meta.facts)
    # A smaller window splits the diff differently, and no piece of it may be lost that way.
    return extended(pack, [each for each in unmatched if each.kind == "diff"])


def with_looked_up(
    session: PanelSession, entry: Entry, pack: EvidencePack, correction: str
) -> EvidencePack:
    """Adds the code that the correction names, and the entry's lookups under their old ids.

    Every seat is shown all of them, so what the entry cites is fitted first.
    """
    parts: list[int | None] = [*pack.parts] or [None]
    room = session.budget.window - max(size_of(pack.shown_in(part)) for part in parts)
    # What a person points to is worth some of the room that is kept for the seats' replies.
    tokens = min(ROUND_TOKENS, max(room, session.budget.window // 16))
    named = session.lookups.named_in(correction, tokens)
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


def extended(
    pack: EvidencePack, items: Sequence[Evidence], omitted: Sequence[Omission] = ()
) -> EvidencePack:
    """The pack with more items, numbered after its own."""
    numbers = enumerate(items, next_item_number(pack))
    every = pack.items + [item.model_copy(update={"id": f"E{n}"}) for n, item in numbers]
    return pack.model_copy(update={"items": every, "omitted": [*pack.omitted, *omitted]})


def user_evidence_so_far(
    timeline: Sequence[Entry], kinds: Sequence[str] = USER_KINDS
) -> list[Evidence]:
    """The notes, corrections and outcomes that people have added to a decision."""
    kinds_by_text: dict[str, str] = {}
    for entry in timeline:
        meta = entry.meta
        notes = [ref.excerpt for ref in meta.evidence if ref.kind == "note" and ref.excerpt]
        kinds_by_text |= dict.fromkeys(notes, "note")
        if meta.kind == "nudge":
            kinds_by_text[meta.text] = "correction"
        elif meta.kind == "outcome":
            text = f"On {meta.time.date()} the outcome was rated {meta.rating}. {meta.text}"
            kinds_by_text[text.strip()] = "outcome"
    return [user_evidence(kind, text) for text, kind in kinds_by_text.items() if kind in kinds]


def user_evidence(kind: str, text: str) -> Evidence:
    why = f"{'an' if kind == 'outcome' else 'a'} {kind} from the team"
    return Evidence(kind=kind, title=clip(text, 80), why=why, text=text, excerpt=text)


def _same_item(ref: EvidenceRef, item: Evidence) -> bool:
    if (ref.kind, ref.path, ref.commit) != (item.kind, item.path, item.commit):
        return False
    if ref.kind.endswith("diff"):  # its spans are worked out only when it is recorded
        return ref.kind == "diff" or (ref.title, ref.blob) == (item.title, item.blob)
    return (ref.title, ref.blob, ref.spans) == (item.title, item.blob, item.spans)


def _recovered(repo: Repository, ref: EvidenceRef) -> str | None:
    if ref.excerpt or ref.kind.endswith("diff"):
        return ref.excerpt
    if ref.blob and ref.path:
        stored = dict(read_blobs(repo, [ref.blob])).get(ref.blob)
        content = stored or _untracked(repo, ref.path, ref.blob)
        lines = file_lines(decode(content)) if content else []
        spans = ref.spans or [(1, len(lines))]
        return numbered(line for first, last in spans for line in lines[first - 1 : last])
    if ref.commit and existing(repo, [ref.commit]):
        commit = read_commits(repo, "-1", ref.commit)[0]
        return f"{commit.subject}\n\n{commit.body}".strip()
    return ref.title if ref.kind == "commit" else None


def _untracked(repo: Repository, path: str, blob: str) -> bytes | None:
    """A named file that git never stored, if it is still exactly as it was."""
    file = repo.root / to_os_path(path)
    if not (is_inside(repo.root, file) and file.is_file()):
        return None
    return file.read_bytes() if worktree_blob(repo, path) == blob else None
