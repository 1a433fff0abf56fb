"""Which files change together."""

from collections import Counter
from typing import NamedTuple

from council.evidence.context import EvidenceContext
from council.history import PastCommit
from council.repo.diff import FileChange
from council.source.kinds import is_changelog_or_generated

_RECENT = 20
_LEAST_TOGETHER = 4
_USUALLY = 0.8
_MOST_FILES = 300


class Companion(NamedTuple):
    """A file outside the change that was in `together` of the last `of` commits to `changed`."""

    path: str
    changed: str
    together: int
    of: int

    @property
    def reason(self) -> str:
        return f"changed in {self.together} of the last {self.of} commits to {self.changed}"

    @property
    def usual(self) -> bool:
        """Whether they change together so often that leaving it out deserves a warning."""
        return self.together >= max(_LEAST_TOGETHER, _USUALLY * self.of)


def focused_commits(context: EvidenceContext, change: FileChange) -> list[PastCommit]:
    touches = context.history.lineage(change.old_path or change.path)
    return list(dict.fromkeys(touch.commit for touch in touches if touch.commit.is_focused))


def present_names(context: EvidenceContext, commit: PastCommit) -> list[str]:
    """The files a commit touched that still exist, by the names they have now."""
    files, renames = context.files, context.history.renames
    renamed = (each if each in files else renames.get(each, "") for each in commit.paths)
    return [path for path in dict.fromkeys(renamed) if path in files]


def companions(context: EvidenceContext) -> dict[str, Companion]:
    """Other files that have changed more than once with the changed ones, the most often first."""
    found: dict[str, Companion] = {}
    changed = {change.path for change in context.visible_changes}
    edited = [
        x
        for x in context.visible_changes
        if x.before and x.before != x.after and not is_changelog_or_generated(x.path)
    ]
    for change in edited[:_MOST_FILES]:
        commits = focused_commits(context, change)[:_RECENT]
        counts = Counter(path for each in commits for path in present_names(context, each))
        for path, together in counts.items():
            if together > 1 and path not in changed and not context.ignored(path):
                companion = Companion(path, change.path, together, len(commits))
                found[path] = max(found.get(path, companion), companion, key=_strength)
    return {each.path: each for each in sorted(found.values(), key=_strength, reverse=True)}


def _strength(companion: Companion) -> tuple[bool, float, str]:
    return companion.usual, companion.together / (companion.of + 1), companion.path
