"""What a collector is, and the searches whose results collectors share."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Protocol

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import Companion, companions
from council.evidence.past.provenance import Origin, origins
from council.evidence.past.reverts import Revert, earlier_reverts
from council.evidence.related.to_change import ChangeSearch
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence, Omission
from council.model.globs import matches
from council.model.text import estimate_tokens
from council.repo.objects import Commit
from council.repo.subject import branch_commits
from council.source.kinds import role

_TAG_TOKENS = 60  # around an item in the prompt


class CollectorContext(EvidenceContext):
    """Adds the searches that several collectors need. Each runs once, when first asked for."""

    # Set once the diff is laid out:
    room = 0  # the tokens that it leaves for the collectors
    lines_in_diff: Mapping[str, set[int]] = {}  # by path, the lines of the new file that it shows

    def tokens_left(self) -> int:
        used = sum(estimate_tokens(item.text) + _TAG_TOKENS for item in self.collected.values())
        return max(0, self.room - used)

    @cached_property
    def collected(self) -> dict[str, Evidence]:
        """What earlier collectors found, by commit, path or title."""
        return {}

    @cached_property
    def focused(self) -> list[str]:
        """The files that the use case knows to matter: source first, then those named exactly."""
        if not (focus := self.additions.focus):
            return []
        scores = self.corpus.bm25(dict.fromkeys(self.search.key_terms, 1))
        paths = [path for path in self.corpus.paths if any(matches(each, path) for each in focus)]
        return sorted(paths, key=lambda x: (role(x) != "source", x not in focus, -scores.get(x, 0)))

    @cached_property
    def branch_commits(self) -> list[Commit]:
        if not self.changes:
            return []
        return branch_commits(self.repo, self.subject, self.records, self.ignored)

    @cached_property
    def companions(self) -> dict[str, Companion]:
        return companions(self)

    @cached_property
    def reverts(self) -> list[Revert]:
        return earlier_reverts(self.history, self.visible_changes) if self.visible_changes else []

    @cached_property
    def origins(self) -> list[Origin]:
        return [] if self.question else origins(self)

    @cached_property
    def search(self) -> ChangeSearch | QuestionSearch:
        if self.question:
            return QuestionSearch(self, self.question)
        return ChangeSearch(self, self.origins, self.companions)


class Collector(Protocol):
    """A function that finds one kind of evidence. To add one, list it in `registry.py`."""

    def __call__(self, context: CollectorContext) -> Iterable[Evidence | Omission]:
        """Returns the items, the most useful first, and an omission for what it leaves out.

        The caller redacts them, but text must be redacted before a collector shortens it.
        """
