"""Keeps a new runner from indexing all of a very long history for one push."""

from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.history.build import index_file
from council.repo.ancestry import commit_before, commit_behind
from council.repo.gaps import skipping_unreadable_history

RECENT_COMMITS = 10_000


def limit_history(workspace: Workspace, base: str) -> None:
    """Leaves all but the recent commits before `base` unread, unless they are indexed already.

    Everything since the oldest standing tripwire is still read, since a gate depends on the renames
    and the churn that came after it.
    """
    repo = workspace.repo
    if index_file(repo, workspace.settings.records).exists():
        return
    with skipping_unreadable_history(repo):
        if not (unread := commit_behind(repo, base, RECENT_COMMITS)):
            return
        wired = [each for each in read_log(workspace).decisions if each.stands and each.wires]
        times = [entry.time for decision in wired for entry in decision.entries]
        repo.unread_history = commit_before(repo, unread, min(times)) if times else unread
