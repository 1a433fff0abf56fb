"""Which decisions' changes have reached the default branch."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from council.app.workspace import Workspace
from council.model.state import EntrySummary, causal_order
from council.repo import memo
from council.repo.delivery import Delivery
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import list_tree
from council.repo.repository import Repository, literal

_MEMO = "delivered"


def merged_decisions(
    workspace: Workspace, headers: Iterable[EntrySummary], into: Sequence[str] = ()
) -> set[str]:
    """Those whose record is on the default branch, or on `into`, along with the reviewed edits.

    A record travels with its change, so its presence there survives any kind of merge.
    """
    reviews: dict[str, dict[str, EntrySummary]] = defaultdict(dict)
    for header in headers:
        if header.kind == "decide" and header.ballot == "change":
            reviews[header.decision][header.id] = header
    if not reviews:
        return set()
    repo, merged = workspace.repo, set()
    tips = (
        {workspace.read_at_commit: workspace.read_at_commit} if workspace.read_at_commit else None
    )
    tips = {each: each for each in into} or tips or workspace.default_branches
    parents = {each.path.rpartition("/")[0] for own in reviews.values() for each in own.values()}
    remembered = memo.recall(repo, _MEMO)
    known = dict(remembered)
    for ref, tip in tips.items():
        present = _folders(repo, tip, parents)
        delivery = Delivery(repo, tip, workspace.settings.records)
        for decision, own in reviews.items():
            if decision in merged or not any(each.path in present for each in own.values()):
                continue
            header = _last_present(repo, tip, causal_order(own), present)
            # One decided on the default branch itself lands by being committed, then pushed.
            if ref == header.anchor.branch and len(tips) > 1:
                continue
            if known.get(header.id) not in (True, tip):
                with skipping_unreadable_history(repo):
                    known[header.id] = _delivered(delivery, header, tips) or tip
            if known.get(header.id, True) is True:  # if git cannot tell, its wires stay watched
                merged.add(decision)
    if known != remembered and not repo.shallow:
        memo.remember(repo, _MEMO, known)
    return merged


def _folders(repo: Repository, tip: str, parents: set[str]) -> set[str]:
    """Entries that extend a decision are looked for only through their decision's folder."""
    tops = [each for each in parents if each.rpartition("/")[0] not in parents]
    return set(
        repo.names("ls-tree", "-z", "--name-only", tip, "--", *(f"{literal(t)}/" for t in tops))
    )


def _last_present(
    repo: Repository, tip: str, reviews: list[EntrySummary], present: set[str]
) -> EntrySummary:
    return next(
        each
        for each in reversed(reviews)
        if each.path in present or list_tree(repo, tip, literal(each.path))
    )


def _delivered(delivery: Delivery, header: EntrySummary, defaults: Container[str]) -> bool:
    """Whether the reviewed edits came with the record, rather than being discarded.

    Edits are often touched up after their review, so the proof asked for depends on the risk.
    """
    anchor = header.anchor
    edits = delivery.uncommitted_edits(anchor) if anchor.uncommitted else anchor.files
    if not edits:
        return True
    if header.verdict != "approve":
        if anchor.uncommitted:
            return all(delivery.holds(edit, header.path) for edit in edits)
        return not any(delivery.left_out(edit, header.path) for edit in edits)
    if anchor.uncommitted and anchor.branch in defaults:
        return any(delivery.holds(edit, header.path) for edit in edits)
    return any(map(delivery.differs_now, edits)) or any(map(delivery.once_had, edits))
