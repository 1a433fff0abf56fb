"""Reads the commits of the branch under review."""

from council.evidence.context import EvidenceContext
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import Commit, read_commits
from council.repo.repository import excluding
from council.repo.subject import paths_touched

_MOST_EXCLUSIONS = 200


def branch_commits(context: EvidenceContext) -> list[Commit]:
    """The newest come first. Commits to records or ignored files alone are left out."""
    repo, subject = context.repo, context.subject
    if subject.base in (None, subject.head):
        return []
    hidden = sorted(filter(context.ignored, paths_touched(repo, subject, context.records)))
    if len(hidden) > _MOST_EXCLUSIONS:
        return []
    excluded = [excluding(path) for path in (context.records, *hidden)]
    selection = ("-200", "--no-merges", "--topo-order", f"{subject.base}..{subject.head}")
    with skipping_unreadable_history(repo):
        return read_commits(repo, *selection, "--", *excluded)
    return []
