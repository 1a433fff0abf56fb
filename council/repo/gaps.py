"""Whether this clone's history is complete, and if it is not, why."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from council.repo.repository import GitError, Repository


class HistoryGap(NamedTuple):
    cause: str
    unknown: str
    remedy: str
    hides_commits: bool = True  # False if every commit, and which files it touched, is known

    @property
    def notice(self) -> str:
        return f"{self.cause.capitalize()}, so {self.unknown} is unknown. {self.remedy}"


_ANYTHING = "what history would show"
_CLONE_AGAIN = "Clone it without `--filter`."
DAMAGED = HistoryGap(
    "git cannot read part of this clone's history",
    "what that part would show",
    "`git fsck` names the missing objects.",
)
RECENT_ONLY = HistoryGap(
    "only the recent part of a very long history was read",
    "what older commits would show",
    "`council check` on your own clone reads it all.",
)
_SHALLOW = HistoryGap("this clone is shallow", _ANYTHING, "Run `git fetch --unshallow`.")
_TREELESS = HistoryGap("this is a partial clone without old trees", _ANYTHING, _CLONE_AGAIN)
_BLOBLESS = HistoryGap(
    "this is a partial clone", "some of what old files would show", _CLONE_AGAIN, False
)


def history_gap(repo: Repository) -> HistoryGap | None:
    """Says what history is missing, if any. Ask after reading it, as only that finds damage."""
    if repo.shallow:
        return _SHALLOW
    if repo.treeless:
        return _TREELESS
    if repo.damage_seen:
        return DAMAGED
    if repo.unread_history:
        return RECENT_ONLY
    return _BLOBLESS if repo.partial else None


def shallow_ends(repo: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    return set((repo.common_dir / "shallow").read_text().split()) if repo.shallow else set()


def history_ends(repo: Repository) -> set[str]:
    """The commits beyond which history is not read."""
    return {*shallow_ends(repo), *filter(None, [repo.unread_history])}


def is_whole_after(repo: Repository, start: str, tip: str) -> bool:
    """Whether what each commit in `start..tip` touched is known, in a clone that has a gap."""
    if repo.treeless:
        return False
    with skipping_unreadable_history(repo):
        commits = repo.run("rev-list", f"{start}..{tip}")
        repo.run("diff-tree", "--stdin", "-r", stdin=commits)
        # Where a shallow clone ends, everything seems to start.
        return history_ends(repo).isdisjoint([start, *commits.decode().split()])
    return False


@contextmanager
def skipping_unreadable_history(repo: Repository) -> Iterator[None]:
    """Leaves the block if git fails in it. `history_gap` then reports that."""
    try:
        yield
    except GitError:
        repo.damage_seen = True
