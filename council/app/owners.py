"""Says who owns a due decision, by the repository's CODEOWNERS file."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from council.model.due import DueReason
from council.model.errors import CouncilError
from council.model.state import Decision
from council.repo.repository import decode
from council.source.codeowners import LOCATIONS, CodeOwners
from council.staleness.checker import StalenessChecker

_FILES_SAMPLED = 50  # of one folder or glob
_OWNERS_LISTED = 20


class DecisionOwners:
    def __init__(self, checker: StalenessChecker) -> None:
        self._checker = checker
        files = checker.code.files
        self._place = next((each for each in LOCATIONS if each in files), "")
        content = dict(checker.code.read([self._place])).get(self._place, b"")
        on_gitlab = ".gitlab-ci.yml" in files and not self._place.startswith(".github/")
        self._rules = CodeOwners(decode(content), on_gitlab or self._place.startswith(".gitlab/"))
        self._of_path = cache(self._rules.of)

    def of(self, decision: Decision, reasons: Sequence[DueReason]) -> list[str]:
        """The owners of its code or, failing that, of its record. The main owner comes first."""
        if not self._place:
            return []
        causes = [reason.path for reason in reasons if reason.path]
        causes += [name.path for reason in reasons for name in reason.names]
        shares: Counter[str] = Counter()
        for pattern in [*causes, *self._checker.present_paths(decision)]:
            if pattern != decision.path:
                shares += self._shares(pattern)
        return [owner for owner, _ in (shares or self._shares(decision.path)).most_common()]

    def named(self, typed: str) -> str:
        """The owner that was meant. The `@`, and a team's organisation, may be left out."""
        if not self._place:
            raise CouncilError(
                "This repository has no CODEOWNERS file, so no decision has an owner.",
                f"Commit one as {', '.join(LOCATIONS[:-1])} or {LOCATIONS[-1]}.",
            )
        wanted, everyone = typed.strip().lower().lstrip("@"), self._rules.everyone
        found = [owner for owner in everyone if owner.lstrip("@") == wanted]
        found = found or [owner for owner in everyone if owner.endswith(f"/{wanted}")]
        if len(found) == 1:
            return found[0]
        cause = "names several owners" if found else "is not an owner"
        choices = ", ".join((found or everyone)[:_OWNERS_LISTED]) or "nobody"
        raise CouncilError(f"`{typed}` {cause} in {self._place}.", f"It names {choices}.")

    def _shares(self, pattern: str) -> Counter[str]:
        """The percentage of the pattern's files that each owner has. They may have been deleted."""
        files = (
            self._checker.code.paths.matching(pattern)
            or self._checker.past.history.paths_matching(pattern)
            or [pattern]
        )
        sample = files[:: 1 + len(files) // _FILES_SAMPLED]
        owned = Counter(owner for path in sample for owner in self._of_path(path))
        return Counter({owner: 100 * number // len(sample) for owner, number in owned.items()})
