"""The commits that delivered a decision, and those that came after it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from council.history import History, PastCommit, Touch
from council.model.own_output import is_own_output, may_be_own_output
from council.model.state import Decision, EntrySummary
from council.model.text import clip
from council.privacy.screen import Screen
from council.repo.line_edits import LineEdit, Lines, line_counts
from council.repo.objects import MissingBlob, ReadBlob

_SHORTEST_LINE = 4  # braces and `end` say nothing about whose code it is
_PULL_NUMBER = re.compile(r" \(#\d+\)$")
_QUOTING = re.compile(r'(?:\w+: )?revert:? "(.+)"', re.IGNORECASE)


def bare_subject(subject: str) -> str:
    """Drops the pull request's number, which a squash appends and a revert may not quote."""
    return _PULL_NUMBER.sub("", subject)


def quoted_subject(commit: PastCommit) -> str | None:
    """The subject that a commit named in git's way says it reverts."""
    quoted = _QUOTING.match(commit.subject)
    return bare_subject(quoted[1]) if quoted else None


class HistoryReader:
    """Reads commits and old versions of files for any number of decisions."""

    def __init__(
        self,
        history: History,
        arrival: Callable[[str], str | None],
        read_blob: ReadBlob,
        screen: Screen,
    ) -> None:
        self.history = history
        self.arrival = arrival  # the commit that brought an entry's folder to this line of history
        self._read_blob = read_blob
        self._screen = screen
        self._lines_of = lru_cache(maxsize=200)(self._read_lines)

    def named(self, commit: PastCommit) -> str:
        """Describes a commit briefly. Its subject is left out if it touched only ignored files."""
        ignored, renames = self._screen.ignored, self.history.renames
        if commit.paths and all(ignored(x) or ignored(renames.get(x, x)) for x in commit.paths):
            return f"{commit.sha[:10]} ({commit.date})"
        subject = clip(self._screen.redact(commit.subject), 72)
        return f'{commit.sha[:10]} ({commit.date}, "{subject}")'

    def lines(self, blob: str | None) -> Lines:
        """Counts a file's lines. It fails if git lacks the file."""
        found = self._lines_of(blob) if blob else None
        if blob and found is None and not self.history.is_submodule(blob):
            raise MissingBlob(blob)
        return found or Counter()

    def lines_if_kept(self, blob: str | None) -> Lines:
        """Like `lines`, but empty if git lacks the file, as it may after a squash."""
        return (self._lines_of(blob) if blob else None) or Counter()

    def edit(self, before: str | None, after: str | None) -> LineEdit:
        return LineEdit.between(self.lines(before), self.lines(after))

    def is_own_output(self, touch: Touch) -> bool:
        """Whether council wrote the file that a commit left, or that it deleted."""
        blob = (touch.after or touch.before) if may_be_own_output(touch.path) else ""
        return bool(blob) and is_own_output(touch.path, self._read_blob(blob) or b"")

    def _read_lines(self, blob: str) -> Lines | None:
        content = self._read_blob(blob)
        return None if content is None else line_counts(content, _SHORTEST_LINE)

    def has_text(self, blob: str, text: str) -> bool | None:
        """Whether an old version of a file has the text; None if git lacks that version."""
        content = self._read_blob(blob)
        return None if content is None else text.encode() in content

    def adds_record(self, commit: PastCommit, folder: str) -> bool:
        found = [self._read_blob(f"{commit.sha}{up}:{folder}/meta.json") for up in ("", "^")]
        return found[0] is not None and found[1] is None

    def of(
        self,
        decision: Decision,
        start: EntrySummary | None = None,
        patterns: list[str] | None = None,
    ) -> "DecisionHistory":
        """The decision's history from `start`: by default its change, or its first verdict."""
        start = start or decision.change or (None if decision.adr else decision.entries[0])
        return DecisionHistory(
            self, decision, start, decision.paths if patterns is None else patterns
        )

    def churn_span(self, decision: Decision, glob: str) -> "DecisionHistory":
        """The commits whose lines count towards a churn wire."""
        start = None if decision.operative is decision.change else decision.operative
        return self.of(decision, start, [glob])


@dataclass
class DecisionHistory:
    """The commits to some paths that delivered a decision, and those that came after it."""

    past: HistoryReader
    decision: Decision
    start: EntrySummary | None  # None for an existing ADR
    patterns: list[str]

    @cached_property
    def landing(self) -> str | None:
        """The commit with which the decision took effect, however its branch was merged."""
        history, start = self.past.history, self.start
        if start is None:
            written = history.lineage(self.decision.path)
            return written[0].commit.sha if written else None
        anchor, arrival = start.anchor, self.past.arrival(start.path)
        if start is not self.decision.change:
            return arrival or anchor.head
        if anchor.head and not anchor.uncommitted and history.commit(anchor.head):
            return anchor.head
        delivered = self._deliveries()
        whole = len(delivered) == len(anchor.files) or anchor.uncommitted or not arrival
        if delivered and whole:
            return max(delivered).sha
        return self._brought_by(start, arrival) if arrival else anchor.head

    @cached_property
    def since(self) -> list[PastCommit]:
        """The commits to the paths after the decision took effect, newest first."""
        if self.start is None and self.landing is None:
            return []
        return self.past.history.touching(
            self.patterns, self.start.time if self.start else None, self.landing
        )

    @cached_property
    def delivered_by(self) -> list[PastCommit]:
        """A change's own commits, among those to its files between its base and its landing."""
        if self.start is None:
            return []
        anchor, later, exact = self.start.anchor, set(self.since), self._deliveries()
        return [
            commit
            for commit in self._after_base
            if commit not in later
            and (
                self.landing in (anchor.head, commit.sha)
                or commit in exact
                or anchor.had(commit.subject)
            )
        ]

    @cached_property
    def touches(self) -> dict[str, list[Touch]]:
        """What was done since to each file, newest first, by the name it has now or had last."""
        history, later = self.past.history, set(self.since)
        named = (
            {path for each in self.patterns for path in history.paths_matching(each)}
            if later
            else ()
        )
        found = {
            path: [touch for touch in history.lineage(path) if touch.commit in later]
            for path in sorted({history.fate(path).path or path for path in named})
        }
        return {path: touches for path, touches in found.items() if touches}

    def changed_lines(self) -> int:
        """Lines added plus lines removed, between the start and today."""
        files = (each for each in self.touches.values() if not self.past.is_own_output(each[0]))
        return sum(self.past.edit(touches[-1].before, touches[0].after).size for touches in files)

    @cached_property
    def _after_base(self) -> list[PastCommit]:
        base = self.start.anchor.base if self.start else None
        return self.past.history.touching(self.patterns, after=base)

    def _brought_by(self, start: EntrySummary, arrival: str) -> str:
        """The commit that holds the change. If `arrival` is a merge, it is an earlier one."""
        history = self.past.history
        if (merge := history.commit(arrival)) is None or merge.paths:
            return arrival
        later = set(history.touching(self.patterns, after=arrival))
        earlier = [commit for commit in self._after_base if commit not in later]
        squashes = (each for each in earlier[::-1] if self.past.adds_record(each, start.path))
        rebased = (each for each in earlier if start.anchor.had(each.subject))
        return (next(squashes, None) or next(rebased, merge)).sha

    def _deliveries(self) -> list[PastCommit]:
        """For each file that has one, the first commit after the base with the reviewed content."""
        history, candidates, found = self.past.history, set(self._after_base), []
        for file in self.start.anchor.files if self.start else ():
            touches = reversed(history.touches(file.path))
            same = [t for t in touches if t.after == (file.after or "") and t.commit in candidates]
            found += [touch.commit for touch in same[:1]]
        return found
