"""What a rule is given to judge one decision by."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from council.history import Touch
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.repo.source_tree import SourceTree
from council.staleness.change_fate import ChangeFate
from council.staleness.history_reader import DecisionHistory, HistoryReader
from council.staleness.named_code import NamedCode
from council.staleness.tripwires import Trip


@dataclass
class RuleContext:
    decision: Decision
    code: SourceTree  # as it is today
    past: HistoryReader
    trips: Mapping[Tripwire, Trip]  # the wires that today's code trips
    named_code: NamedCode

    @cached_property
    def span(self) -> DecisionHistory:
        """What followed the decision's change or, if it has none, the last review of it."""
        decision = self.decision
        if change := decision.change:
            old_paths = [file.old_path for file in change.anchor.files if file.path in change.paths]
            return self.past.of(decision, patterns=[*change.paths, *filter(None, old_paths)])
        reviews = [e for e in decision.entries if e.ruling or (e.kind == "accept" and e.text)]
        return self.past.of(decision, reviews[-1] if reviews else None)

    @cached_property
    def fate(self) -> ChangeFate | None:
        """None unless the decision is about a change whose files have been touched since."""
        change = self.decision.change
        if not (change and self.span.since):
            return None
        files = [file for file in change.anchor.files if file.path in change.paths]
        return ChangeFate(self.span, files, self.code.repo)

    @cached_property
    def file_count(self) -> int:
        """How many files the decision governs today."""
        patterns = present_paths(self.past, self.code, self.decision)
        return len({path for pattern in patterns for path in self.code.paths.matching(pattern)})

    @cached_property
    def deletions(self) -> list[Touch]:
        """The deletion of each of its files, if at least half of them are gone."""
        if not self.decision.recorded_paths:  # the paths that an ADR names are judged as drift
            return []
        last = {path: touches[0] for path, touches in self.span.touches.items()}
        fate = self.past.history.fate
        gone = [
            touch for path, touch in last.items() if touch.status == "D" and not fate(path).path
        ]
        return gone if gone and len(gone) >= self.file_count else []

    @property
    def is_undone(self) -> bool:
        """Whether its code was reverted or deleted, which makes lesser edits not worth naming."""
        return bool((self.fate and self.fate.reverted_by) or self.deletions)


def present_paths(past: HistoryReader, code: SourceTree, decision: Decision) -> list[str]:
    """The decision's paths. A file or folder that has moved is replaced by where its files went."""
    paths: list[str] = []
    for pattern in decision.paths:
        former = [] if code.paths.matching(pattern) else past.history.paths_matching(pattern)
        moved = (past.history.fate(path).path for path in former)
        paths += [*filter(None, moved)] or [pattern]
    return list(dict.fromkeys(paths))
