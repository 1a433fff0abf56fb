"""Which files change together."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass

from council.evidence.history import History, PastCommit
from council.evidence.kinds import bulk, role
from council.repo.diff import FileChange

SWEEPING = 30  # a commit to more files than this says little about any pair of them
_RECENT = 20
_LEAST_TOGETHER = 4
_USUALLY = 0.75
_MOST = 3


@dataclass(frozen=True)
class Companion:
    """A file outside the change that was in `together` of the last `of` commits to `changed`."""

    path: str
    changed: str
    together: int
    of: int

    @property
    def reason(self) -> str:
        return f"changed in {self.together} of the last {self.of} commits to {self.changed}"


def focused_commits(history: History, path: str) -> list[PastCommit]:
    commits = dict.fromkeys(touch.commit for touch in history.lineage(path))
    return [commit for commit in commits if commit.joined_paths.count("\0") < SWEEPING]


def present_names(history: History, commit: PastCommit, files: Container[str]) -> list[str]:
    """The files a commit touched that still exist, by the names they have now."""
    renamed = (each if each in files else history.renames.get(each, "") for each in commit.paths)
    return [path for path in dict.fromkeys(renamed) if path in files]


def usual_companions(
    history: History, changes: list[FileChange], files: Container[str], skip: Callable[[str], bool]
) -> list[Companion]:
    """Files so often changed with these that leaving them out deserves a warning."""
    changed = {change.path for change in changes}
    found: dict[str, Companion] = {}
    for change in changes:
        # A changelog or lock file follows other files; nothing follows from it.
        if not change.before or change.before == change.after or _follows(change.path):
            continue
        commits = focused_commits(history, change.old_path or change.path)[:_RECENT]
        counts = Counter(path for each in commits for path in present_names(history, each, files))
        for path, together in counts.items():
            usual = together >= max(_LEAST_TOGETHER, _USUALLY * len(commits))
            if usual and path not in changed and not skip(path):
                companion = Companion(path, change.path, together, len(commits))
                found[path] = max(found.get(path, companion), companion, key=_strength)
    return sorted(found.values(), key=_strength, reverse=True)[:_MOST]


def _follows(path: str) -> bool:
    return role(path) == "changelog" or bulk(path) is not None


def _strength(companion: Companion) -> tuple[float, str]:
    return companion.together / (companion.of + 1), companion.path
