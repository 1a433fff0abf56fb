"""Works out which decisions' changes have reached the default branch."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from council.app.workspace import Workspace
from council.model.state import EntrySummary, causal_order
from council.repo.delivery import Delivery
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import blob_reader
from council.repo.tree_lookup import TreeLookup


def merged_decisions(
    workspace: Workspace, summaries: Iterable[EntrySummary], into: Sequence[str] = ()
) -> set[str]:
    """Finds the decisions whose record and edits are both on the default branch, or on `into`.

    A record travels with its change, so its presence there survives any kind of merge.
    """
    reviews: dict[str, dict[str, EntrySummary]] = defaultdict(dict)
    for summary in summaries:
        if summary.kind == "decide" and summary.ballot == "change":
            reviews[summary.decision][summary.id] = summary
    if not reviews:
        return set()
    repo, merged = workspace.repo, set()
    tips = _tips(workspace, into)
    with blob_reader(repo) as read_object:
        trees = TreeLookup(repo, read_object)
        for ref, tip in tips.items():
            delivery = Delivery(repo, tip, workspace.settings.records, trees)
            for decision, own in reviews.items():
                present = [each for each in causal_order(own) if trees.has_folder(tip, each.path)]
                if decision in merged or not present:
                    continue
                # One decided on the default branch itself lands by being committed, then pushed.
                if ref == present[-1].anchor.branch and len(tips) > 1:
                    continue
                delivered = True  # if git cannot tell, its tripwires stay watched
                with skipping_unreadable_history(repo):
                    delivered = _delivered(delivery, present[-1], tips)
                if delivered:
                    merged.add(decision)
    return merged


def _tips(workspace: Workspace, into: Sequence[str]) -> dict[str, str]:
    """Returns the commits in which a change counts as merged, each under the name of its ref."""
    if into:
        return {commit: commit for commit in into}
    if commit := workspace.read_at_commit:
        return {commit: commit}
    return workspace.default_branches


def _delivered(delivery: Delivery, summary: EntrySummary, defaults: Container[str]) -> bool:
    """Whether the reviewed edits came with the record, rather than being discarded.

    Edits are often touched up after their review, so the proof asked for depends on the risk.
    """
    anchor = summary.anchor
    edits = delivery.uncommitted_edits(anchor) if anchor.uncommitted else anchor.files
    if not edits:
        return True
    if summary.verdict != "approve":
        if anchor.uncommitted:
            return all(delivery.holds(edit, summary.path) for edit in edits)
        return not any(delivery.left_out(edit, summary.path) for edit in edits)
    if anchor.uncommitted and anchor.branch in defaults:
        return any(delivery.holds(edit, summary.path) for edit in edits)
    altered = any(delivery.altered(edit, summary.path) for edit in edits)
    return altered or any(map(delivery.once_had, edits))
