"""Builds the evidence pack."""

from collections import Counter

from council.evidence.attachments import added_items
from council.evidence.collectors.protocol import CollectorContext
from council.evidence.context_command import command_output
from council.evidence.diff.items import diff_item, one_line_items, top_folder
from council.evidence.facts import fact_items, facts_of
from council.evidence.packing.layout import Diff, Layout
from council.evidence.packing.triage import Triage, could_belong_to_change
from council.evidence.request import Additions, Budget, EvidenceRequest
from council.model.errors import CouncilError
from council.model.evidence import Anchor, Evidence, EvidencePack, Omission
from council.model.text import count
from council.repo.diff import FileChange, read_changes
from council.repo.gaps import history_gap
from council.repo.patch import Patch
from council.repo.repository import Repository

_RELATED_LISTED = 15
_LISTED_ALIKE = 20


def changes_of(repo: Repository, request: EvidenceRequest) -> list[FileChange]:
    subject = request.subject
    if not request.with_diff:
        return []
    return read_changes(repo, subject.base, subject.tree, request.visibility.records)


def collect(
    repo: Repository,
    request: EvidenceRequest,
    budget: Budget = Budget(),
    additions: Additions = Additions(),
    *,
    changes: list[FileChange] | None = None,
    with_history: bool = True,
) -> EvidencePack:
    """Collects the evidence for a request, redacts it and fits it to the budget.

    A caller that already has `changes_of` the request passes them, to save reading them again.
    Without history, the repository is treated as if it had no past.
    """
    changes = changes_of(repo, request) if changes is None else changes
    if request.question is None and not changes:
        remedy = "Name another base with --base, `git add` new files, or ask a question."
        raise CouncilError(f"There is no change {request.subject.label}.", remedy)
    with CollectorContext(repo, request, changes, budget, additions, with_history) as context:
        return _pack(context)


def unread_paths(
    repo: Repository, request: EvidenceRequest, changes: list[FileChange]
) -> list[str]:
    """The files of a change that no seat can be shown, found without collecting any evidence."""
    with CollectorContext(repo, request, changes) as context:
        omitted = [*Triage(context).omitted, *_untracked(context, [])]
    return sorted(each.what for each in omitted if each.unread)


def named_files(repo: Repository, request: EvidenceRequest) -> list[Evidence]:
    """The files that the user added with `--file`."""
    with CollectorContext(repo, request, []) as context:
        return [item for item in added_items(context) if item.kind == "file"]


def bare_diff(repo: Repository, request: EvidenceRequest, full: EvidencePack) -> EvidencePack:
    """The hunks of the change that `full` is about, redacted, with five lines around each edit.

    A backtest measures the rest of the evidence against it.
    """
    with CollectorContext(repo, request, changes_of(repo, request)) as context:
        triaged = Triage(context)
        items = [*map(diff_item, triaged.read), *one_line_items(triaged.summarised)]
        unread = [each for each in full.omitted if each.unread]
        return context.screen(
            EvidencePack(items=_with_ids(items), anchor=full.anchor, omitted=unread)
        )


def _with_ids(items: list[Evidence]) -> list[Evidence]:
    return [item.model_copy(update={"id": f"E{n}"}) for n, item in enumerate(items, 1)]


def _pack(context: CollectorContext) -> EvidencePack:
    triaged = Triage(context)
    diff = Diff(context, triaged)
    if context.question is None:
        diff.refuse_if_too_large()
    attached = [*context.additions.items, *added_items(context)]
    facts = facts_of(context)
    retrieved, failed = command_output(context)
    stated, unstated = fact_items(context, facts)
    added = context.screen([*stated, *attached, *retrieved])
    laid_out = Layout(context, diff, added)
    omitted = [*triaged.omitted, *laid_out.omitted, *unstated, *failed]
    omitted += [*_unknown_history(context.repo), *_untracked(context, laid_out.items)]
    omitted += _unsearched(context)
    pack = EvidencePack(
        items=[],
        anchor=_anchor(context),
        omitted=_grouped(context, omitted),
        facts=facts,
        related=list(context.search.ranked)[:_RELATED_LISTED],
    )
    items = _with_ids(laid_out.items)  # these were redacted before being cut
    return context.screen(pack).model_copy(update={"items": items})


def _unknown_history(repo: Repository) -> list[Omission]:
    if not (gap := history_gap(repo)):
        return []
    what = "older history" if gap.hides_commits else "the content of old commits"
    return [Omission(what=what, reason=f"unknown, as {gap.cause}")]


def _unsearched(context: CollectorContext) -> list[Omission]:
    if not (far := len(context.files) - len(context.searched)):
        return []
    reason = "searched only for callers, as the tree is very large"
    return [Omission(what=f"{count(far, 'file')} far from the change", reason=reason)]


def _anchor(context: CollectorContext) -> Anchor:
    subject = context.subject
    patch = Patch(context.repo, subject.base, context.changes)
    return Anchor(
        base=subject.base,
        head=subject.head,
        tree=subject.tree,
        branch=subject.branch,
        patch=patch.fingerprint if context.changes else None,
        files=[change.anchored for change in context.changes],
    )


def _untracked(context: CollectorContext, sent: list[Evidence]) -> list[Omission]:
    if context.question is not None or not context.subject.in_worktree:
        return []
    read = {item.path for item in sent if item.kind == "file" and not item.cut}
    return [
        Omission(what=path, reason="untracked", unread="untracked")
        for path in sorted(context.untracked)
        if path not in read and could_belong_to_change(context, path)
    ]


def _grouped(context: CollectorContext, omitted: list[Omission]) -> list[Omission]:
    """Puts the unread first, and counts a folder's many alike omissions instead of listing them."""
    if context.question is not None:  # the vote is on the question, not on the diff
        omitted = [each.model_copy(update={"unread": None}) for each in omitted]
    groups = Counter((top_folder(x.what), x.reason, x.unread) for x in omitted)
    many = {group: size for group, size in groups.items() if size > _LISTED_ALIKE}
    kept = [x for x in omitted if (top_folder(x.what), x.reason, x.unread) not in many]
    kept += [
        Omission(what=f"{count(size, 'file')} in {folder}", reason=reason, unread=unread)
        for (folder, reason, unread), size in many.items()
    ]
    return sorted(kept, key=lambda each: not each.unread)
