"""Signs in history that a decision has gone stale."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from council.history import PastCommit, Touch
from council.model.due import DueReason
from council.model.evidence import AnchoredFile
from council.model.text import count
from council.repo.gaps import skipping_unreadable_history
from council.repo.repository import Repository
from council.staleness.history_reader import DecisionHistory, Lines, bare_subject, quoted_subject

_MOSTLY = 0.6
_FEWEST_LINES = 8  # below this, "most of its lines" is an ordinary edit
_FIXES_TO_ITS_LINES = 2
_FIXES_TO_ITS_FILES = 3
_SOON = 14 * 86_400
_MOST_EXAMINED = 30
_NEARLY_ALL = 0.8
_SILENT_EXAMINED = 5  # commits to its files alone; each costs two reads a file
_NAMED = re.compile(
    r"revert\w*:? (?:commit |PR )?(?:[\w.-]+/[\w.-]+)?(#\d+|[0-9a-f]{7,64})\b", re.I
)


def deletion(span: DecisionHistory, remaining: int) -> Iterator[DueReason]:
    """`remaining` counts the files that the decision governs today."""
    gone = {path: touches[0] for path, touches in span.touches.items() if touches[0].status == "D"}
    gone = {path: touch for path, touch in gone.items() if not span.past.history.fate(path).path}
    if gone and len(gone) >= remaining:
        last = max(gone.values())
        others = f" and {count(len(gone) - 1, 'other file')} were" if len(gone) > 1 else " was"
        text = f"{last.path}{others} deleted by {span.past.named(last.commit)}."
        yield DueReason("deleted", f"deleted:{last.commit.sha}", text, last.commit.sha, last.path)


def turnover(span: DecisionHistory, governed: int) -> Iterator[DueReason]:
    """For a decision on paths: most of the code that it was about has been replaced."""
    older = {path: touches for path, touches in span.touches.items() if touches[-1].before}
    files = governed - (len(span.touches) - len(older))
    if not older or len(older) < files * _MOSTLY:
        return
    then = changed = 0
    for touches in older.values():
        before, after = span.past.lines(touches[-1].before), span.past.lines(touches[0].after)
        then += before.total()
        changed += max((before - after).total(), (after - before).total() // 3)
    share = changed / max(1, then) * len(older) / max(files, len(older))
    if changed >= _FEWEST_LINES and share >= _MOSTLY:
        last = span.since[0]
        many = count(len(span.since), "commit")
        text = f"Most of the code it governs has changed, in {many} up to {span.past.named(last)}."
        yield DueReason("churn", f"churn:{span.start.id if span.start else ''}", text, last.sha)


def changed_lines(span: DecisionHistory) -> int:
    """Lines added plus lines removed, between the span's start and today."""
    total = 0
    for touches in span.touches.values():
        before, after = span.past.lines(touches[-1].before), span.past.lines(touches[0].after)
        total += (before - after).total() + (after - before).total()
    return total


class ChangeFate:
    """What became of a merged change."""

    def __init__(self, span: DecisionHistory, files: list[AnchoredFile], repo: Repository) -> None:
        self._repo = repo
        self._span = span
        self._past = span.past
        present = ((span.past.history.fate(file.path).path or file.path, file) for file in files)
        self._files = dict(present)
        self._touched = {path: span.touches[path] for path in self._files if path in span.touches}

    def revert(self) -> DueReason | None:
        """Reverting the revert puts the change back, and so on."""
        chain: list[PastCommit] = []
        for commit in reversed(self._span.since):
            continues = bool(chain and commit.reverts and chain[-1].sha.startswith(commit.reverts))
            if continues or (len(chain) % 2 == 0 and self._reverts_it(commit)):
                chain.append(commit)
        if len(chain) % 2 == 0:
            return None
        text = f"Its change was reverted by {self._past.named(chain[-1])}."
        return DueReason("reverted", f"reverted:{chain[-1].sha}", text, chain[-1].sha)

    def fixes(self) -> Iterator[DueReason]:
        fixes = [commit for commit in reversed(self._span.since) if commit.is_fix]
        if len(fixes) < _FIXES_TO_ITS_LINES:
            return
        found = [each for each in fixes[:_MOST_EXAMINED] if self._removed_by(each)]
        what = "Lines that it added were"
        if len(found) < _FIXES_TO_ITS_LINES:
            landed = max((each.time for each in self._span.delivered_by), default=fixes[0].time)
            found = [each for each in fixes if each.time - landed <= _SOON and self._within(each)]
            what = "Soon after it, its files were" if len(found) >= _FIXES_TO_ITS_FILES else ""
        if what:
            text = f"{what} fixed {len(found)} times, last by {self._past.named(found[-1])}."
            yield DueReason("fixes", f"fixes:{found[-1].sha}", text, found[-1].sha)

    def rewrite(self) -> Iterator[DueReason]:
        if not self._touched or (added := self._total_added) < _FEWEST_LINES:
            return
        now: Lines = Counter()
        for touches in self._span.touches.values():  # code that moved between its files survives
            now += self._past.lines(touches[0].after)
        lost = sum((self._added[path] - now).total() for path in self._touched)
        if lost >= added * _MOSTLY:
            last = max(self._span.since[:_MOST_EXAMINED], key=self._removed_by)
            culprit = self._past.named(last)
            text = f"{lost} of the {added} lines that it added are gone, most through {culprit}."
            yield DueReason("churn", "rewritten", text, last.sha)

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

    def _landed_lines(self, path: str) -> tuple[Lines, Lines]:
        """A reviewed blob that no commit here ever held may be absent without any damage."""
        held = {blob for t in self._past.history.lineage(path) for blob in (t.before, t.after)}
        before, after = (
            self._past.lines(blob) if blob in held else self._past.lines_if_kept(blob)
            for blob in self._landed[path]
        )
        return before, after

    @cached_property
    def _added(self) -> dict[str, Lines]:
        versions = {path: self._landed_lines(path) for path in self._landed}
        return {path: after - before for path, (before, after) in versions.items()}

    @cached_property
    def _removed(self) -> dict[str, Lines]:
        versions = {path: self._landed_lines(path) for path in self._landed}
        return {path: before - after for path, (before, after) in versions.items()}

    @property
    def _total_added(self) -> int:
        untouched = sum(
            file.added for path, file in self._files.items() if path not in self._touched
        )
        return untouched + sum(lines.total() for lines in self._added.values())

    @cached_property
    def _edits(self) -> dict[PastCommit, dict[str, Touch]]:
        """What each later commit did to the change's files."""
        edits: dict[PastCommit, dict[str, Touch]] = defaultdict(dict)
        for path, touches in self._touched.items():
            for touch in touches:
                edits[touch.commit][path] = touch
        return edits

    def _within(self, commit: PastCommit) -> bool:
        """Whether a commit was mainly about these files."""
        return len(self._edits[commit]) * 2 >= len(commit.paths)

    def _removed_by(self, commit: PastCommit) -> int:
        lines = self._past.lines
        return sum(
            ((lines(touch.before) - lines(touch.after)) & self._added[path]).total()
            for path, touch in self._edits[commit].items()
        )

    def _reverts_it(self, commit: PastCommit) -> bool:
        with skipping_unreadable_history(self._repo):
            return self._names_it(commit) or self._undoes_it(commit)
        return False

    def _names_it(self, commit: PastCommit) -> bool:
        if not commit.is_revert:
            return False
        span = self._span
        own = [each.sha for each in span.delivered_by]
        own += filter(
            None, [span.landing, self._past.arrival(span.start.path if span.start else "")]
        )
        subjects = [each.subject for each in span.delivered_by]
        for name in _NAMED.findall(f"{commit.subject}\n{self._past.history.body(commit)}".lower()):
            if any(sha.startswith(name) for sha in own) or any(f"({name})" in x for x in subjects):
                return True
        if commit.reverts and any(sha.startswith(commit.reverts) for sha in own):
            return True
        if self._reverts_another(commit):  # which may well have had the same subject
            return False
        quoted = quoted_subject(commit)
        return any(f'"{x}"' in commit.subject or bare_subject(x) == quoted for x in subjects)

    def _undoes_it(self, commit: PastCommit) -> bool:
        """By content. A commit that does not call itself a revert must be a closer mirror image."""
        edits = self._edits[commit]
        put_back = [path for path, touch in edits.items() if touch.after == self._landed[path][0]]
        edited = [path for path in put_back if self._files[path].before]
        if len(put_back) > len(self._files) / 2 and (edited or commit.is_revert):
            return True
        if not commit.is_revert:
            return commit in self._suspects and min(self._mirroring(commit)) >= _NEARLY_ALL
        if self._reverts_another(commit):
            return False
        added = self._total_added
        gone = bool(added) and self._removed_by(commit) >= added * _MOSTLY
        return gone or self._mirroring(commit)[0] >= _MOSTLY

    @cached_property
    def _suspects(self) -> list[PastCommit]:
        """The first commits to edit most of its files and few others."""
        alike = (
            commit
            for commit, edits in sorted(self._edits.items())
            if len(edits) * 2 > len(self._files)
            and self._within(commit)
            and any(touch.after for touch in edits.values())
        )
        return [*islice(alike, _SILENT_EXAMINED)]

    def _mirroring(self, commit: PastCommit) -> tuple[float, float]:
        """The share of the change that a commit undoes, and the share of the commit that does."""
        lines, undone, done = self._past.lines, 0, 0
        for path, touch in self._edits[commit].items():
            before, after = lines(touch.before), lines(touch.after)
            out, back = before - after, after - before
            undone += (out & self._added[path]).total() + (back & self._removed[path]).total()
            done += out.total() + back.total()
        removed = sum(
            self._removed[path].total() if path in self._touched else file.removed
            for path, file in self._files.items()
        )
        return undone / max(1, self._total_added + removed), undone / max(1, done)

    def _reverts_another(self, commit: PastCommit) -> bool:
        named = commit.reverts
        return bool(named and any(each.sha.startswith(named) for each in self._span.since))
