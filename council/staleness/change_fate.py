"""Measures what later commits did to a merged change."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import islice

from council.history import PastCommit, Touch
from council.history.messages import merged_numbers, reverted_numbers
from council.model.evidence import AnchoredFile
from council.repo.gaps import skipping_unreadable_history
from council.repo.line_edits import LineEdit, Lines
from council.repo.repository import Repository
from council.staleness.history_reader import DecisionHistory, bare_subject, quoted_subject

MOSTLY = 0.6  # the share that counts as "most"
MOST_EXAMINED = 30  # commits whose lines a rule reads, for one decision
_NEARLY_ALL = 0.8
_SILENT_EXAMINED = 5  # commits to its files alone; each costs two reads a file
_NAMED = re.compile(r"revert\w*:? (?:commit )?([0-9a-f]{7,64})\b")


class ChangeFate:
    """Finds the commit that reverted a change, and counts its lines that other commits removed."""

    def __init__(self, span: DecisionHistory, files: list[AnchoredFile], repo: Repository) -> None:
        self._repo = repo
        self._span = span
        self._past = span.past
        present = ((span.past.history.fate(file.path).path or file.path, file) for file in files)
        self._files = dict(present)
        self._touched = {path: span.touches[path] for path in self._files if path in span.touches}

    @cached_property
    def reverted_by(self) -> PastCommit | None:
        """The commit that reverted the change, unless that revert was itself reverted."""
        chain: list[PastCommit] = []
        for commit in reversed(self._span.since):
            continues = bool(chain and commit.reverts and chain[-1].sha.startswith(commit.reverts))
            if continues or (len(chain) % 2 == 0 and self._reverts_it(commit)):
                chain.append(commit)
        return chain[-1] if len(chain) % 2 else None

    @property
    def total_lost(self) -> int:
        """How many of the added lines are gone. Code that moved between its files survives."""
        now: Lines = Counter()
        for touches in self._span.touches.values():
            now += self._past.lines(touches[0].after)
        return sum((edit.added - now).total() for edit in self._own.values())

    @cached_property
    def _landed(self) -> dict[str, tuple[str, str]]:
        """The blobs before and after the change, for the files touched since. Where the target
        branch had moved on, the reviewed ones never reached it, and those that did are used."""
        history, own, landed = self._past.history, set(self._span.delivered_by), {}
        for path in self._touched:
            file, lineage = self._files[path], history.lineage(path)
            delivery = [touch for touch in lineage if touch.commit in own]
            if not file.after or any(touch.after == file.after for touch in lineage):
                landed[path] = file.before or "", file.after or ""
            elif delivery:
                landed[path] = delivery[-1].before, delivery[0].after
            else:
                reviewed = file.after if self._past.lines_if_kept(file.after) else None
                landed[path] = file.before or "", reviewed or self._touched[path][-1].before
        return landed

    @cached_property
    def _own(self) -> dict[str, LineEdit]:
        """What the change did to those files. A blob that was never committed may be absent."""
        past, edits = self._past, {}
        for path, blobs in self._landed.items():
            held = {blob for t in past.history.lineage(path) for blob in (t.before, t.after)}
            versions = (past.lines(x) if x in held else past.lines_if_kept(x) for x in blobs)
            edits[path] = LineEdit.between(*versions)
        return edits

    @property
    def total_added(self) -> int:
        untouched = sum(
            file.added for path, file in self._files.items() if path not in self._touched
        )
        return untouched + sum(edit.added.total() for edit in self._own.values())

    @cached_property
    def _edits(self) -> dict[PastCommit, dict[str, Touch]]:
        """What each later commit did to the change's files."""
        edits: dict[PastCommit, dict[str, Touch]] = defaultdict(dict)
        for path, touches in self._touched.items():
            for touch in touches:
                edits[touch.commit][path] = touch
        return edits

    def is_mainly_about_it(self, commit: PastCommit) -> bool:
        """Whether a commit was mainly about these files."""
        return len(self._edits[commit]) * 2 >= len(commit.paths)

    def lines_removed_by(self, commit: PastCommit) -> int:
        return sum(
            (self._past.edit(touch.before, touch.after).removed & self._own[path].added).total()
            for path, touch in self._edits[commit].items()
        )

    def _reverts_it(self, commit: PastCommit) -> bool:
        with skipping_unreadable_history(self._repo):
            return self._names_it(commit) or self._undoes_it(commit)
        return False

    def _names_it(self, commit: PastCommit) -> bool:
        """Whether it is a revert that names the change by hash, pull request or subject."""
        if not commit.is_revert:
            return False
        span = self._span
        own = [each.sha for each in span.delivered_by]
        own += filter(
            None, [span.landing, self._past.arrival(span.start.path if span.start else "")]
        )
        subjects = [each.subject for each in span.delivered_by]
        body = self._past.history.body(commit)
        hashes = [*_NAMED.findall(f"{commit.subject}\n{body}".lower()), commit.reverts]
        if any(sha.startswith(name) for name in hashes if name for sha in own):
            return True
        quoted, reverts_another = quoted_subject(commit), self._reverts_another(commit)
        # The other commit may well have had the same subject, and so the same number.
        subject = "" if quoted and reverts_another else commit.subject
        if reverted_numbers(subject, body) & self._pull_numbers(own):
            return True
        if reverts_another:
            return False
        return any(f'"{x}"' in commit.subject or bare_subject(x) == quoted for x in subjects)

    def _pull_numbers(self, shas: list[str]) -> set[str]:
        history = self._past.history
        commits = filter(None, map(history.commit, shas))
        return {n for each in commits for n in merged_numbers(each.subject, history.body(each))}

    def _undoes_it(self, commit: PastCommit) -> bool:
        """Whether its edits undo the change: nearly exactly, unless it calls itself a revert."""
        edits = self._edits[commit]
        put_back = [path for path, touch in edits.items() if touch.after == self._landed[path][0]]
        edited = [path for path in put_back if self._files[path].before]
        if len(put_back) > len(self._files) / 2 and (edited or commit.is_revert):
            return True
        if not commit.is_revert:
            return (
                commit in self._possible_silent_reverts
                and min(self._mirroring(commit)) >= _NEARLY_ALL
            )
        if self._reverts_another(commit):
            return False
        added = self.total_added
        gone = bool(added) and self.lines_removed_by(commit) >= added * MOSTLY
        return gone or self._mirroring(commit)[0] >= MOSTLY

    @cached_property
    def _possible_silent_reverts(self) -> list[PastCommit]:
        """The first commits to edit most of its files and few others."""
        alike = (
            commit
            for commit, edits in sorted(self._edits.items())
            if len(edits) * 2 > len(self._files)
            and self.is_mainly_about_it(commit)
            and any(touch.after for touch in edits.values())
        )
        return [*islice(alike, _SILENT_EXAMINED)]

    def _mirroring(self, commit: PastCommit) -> tuple[float, float]:
        """The share of the change that a commit undoes, and the share of the commit that does."""
        undone = done = 0
        for path, touch in self._edits[commit].items():
            backwards = self._past.edit(touch.after, touch.before)
            undone += backwards.shared_with(*self._own[path])
            done += backwards.size
        removed = sum(
            self._own[path].removed.total() if path in self._touched else file.removed
            for path, file in self._files.items()
        )
        return undone / max(1, self.total_added + removed), undone / max(1, done)

    def _reverts_another(self, commit: PastCommit) -> bool:
        named = commit.reverts
        return bool(named and any(each.sha.startswith(named) for each in self._span.since))
