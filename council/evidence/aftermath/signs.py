"""Signs in history that a decision has gone stale."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from council.evidence.aftermath.past import Lines, Span
from council.evidence.history import PastCommit, Touch
from council.model.due import Reason
from council.model.evidence import AnchoredFile
from council.model.text import clip, count

_MOSTLY = 0.6
_FEWEST_LINES = 8  # below this, "most of its lines" is an ordinary edit
_FIXES_TO_ITS_LINES = 2
_FIXES_TO_ITS_FILES = 3
_SOON = 14 * 86_400
_MOST_EXAMINED = 30


def named(commit: PastCommit) -> str:
    return f'{commit.sha[:10]} ({commit.date}, "{clip(commit.subject, 72)}")'


def deletion(span: Span, remaining: int) -> Iterator[Reason]:
    """`remaining` counts the files that the decision governs today."""
    gone = {path: touches[0] for path, touches in span.touches.items() if touches[0].status == "D"}
    gone = {path: touch for path, touch in gone.items() if not span.past.history.fate(path).path}
    if gone and len(gone) >= remaining:
        last = max(gone.values())
        others = f" and {count(len(gone) - 1, 'other file')} were" if len(gone) > 1 else " was"
        text = f"{last.path}{others} deleted by {named(last.commit)}."
        yield Reason("deleted", f"deleted:{last.commit.sha}", text, last.commit.sha, last.path)


def turnover(span: Span, governed: int) -> Iterator[Reason]:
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
        text = f"Most of the code it governs has changed, in {many} up to {named(last)}."
        yield Reason("churn", f"churn:{span.start.id if span.start else ''}", text, last.sha)


def changed_lines(span: Span) -> int:
    """Lines added plus lines removed, between the span's start and today."""
    total = 0
    for touches in span.touches.values():
        before, after = span.past.lines(touches[-1].before), span.past.lines(touches[0].after)
        total += (before - after).total() + (after - before).total()
    return total


class ChangeFate:
    """What became of a merged change."""

    def __init__(self, span: Span, files: list[AnchoredFile]) -> None:
        self._span = span
        self._past = span.past
        present = ((span.past.history.fate(file.path).path or file.path, file) for file in files)
        self._files = dict(present)
        self._touched = {path: span.touches[path] for path in self._files if path in span.touches}

    def revert(self) -> Reason | None:
        """Reverting the revert puts the change back, and so on."""
        chain: list[PastCommit] = []
        for commit in reversed(self._span.since):
            continues = bool(chain and commit.reverts and chain[-1].sha.startswith(commit.reverts))
            if continues or (
                len(chain) % 2 == 0 and (self._names_it(commit) or self._undoes_it(commit))
            ):
                chain.append(commit)
        if len(chain) % 2 == 0:
            return None
        text = f"Its change was reverted by {named(chain[-1])}."
        return Reason("reverted", f"reverted:{chain[-1].sha}", text, chain[-1].sha)

    def fixes(self) -> Iterator[Reason]:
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
            text = f"{what} fixed {len(found)} times, last by {named(found[-1])}."
            yield Reason("fixes", f"fixes:{found[-1].sha}", text, found[-1].sha)

    def rewrite(self) -> Iterator[Reason]:
        if not self._touched or (added := self._total_added) < _FEWEST_LINES:
            return
        now: Lines = Counter()
        for touches in self._span.touches.values():  # code that moved between its files survives
            now += self._past.lines(touches[0].after)
        lost = sum((self._added[path] - now).total() for path in self._touched)
        if lost >= added * _MOSTLY:
            last = max(self._span.since[:_MOST_EXAMINED], key=self._removed_by)
            text = (
                f"{lost} of the {added} lines that it added are gone, most through {named(last)}."
            )
            yield Reason("churn", "rewritten", text, last.sha)

    @cached_property
    def _added(self) -> dict[str, Lines]:
        """For the files touched since. Where a squash lost the reviewed blob, the landed one."""
        lines = self._past.lines
        return {
            path: (lines(file.after) or lines(self._touched[path][-1].before)) - lines(file.before)
            for path, file in self._files.items()
            if path in self._touched and file.after
        } | {path: Counter() for path, file in self._files.items() if not file.after}

    @property
    def _total_added(self) -> int:
        untouched = sum(
            file.added for path, file in self._files.items() if path not in self._touched
        )
        return untouched + sum(lines.total() for lines in self._added.values())

    def _edits(self, commit: PastCommit) -> dict[str, Touch]:
        return {p: t for p, touches in self._touched.items() for t in touches if t.commit == commit}

    def _within(self, commit: PastCommit) -> bool:
        """Whether a commit was mainly about these files."""
        return len(self._edits(commit)) * 2 >= len(commit.paths)

    def _removed_by(self, commit: PastCommit) -> int:
        lines = self._past.lines
        return sum(
            ((lines(touch.before) - lines(touch.after)) & self._added[path]).total()
            for path, touch in self._edits(commit).items()
        )

    def _names_it(self, commit: PastCommit) -> bool:
        if not commit.is_revert:
            return False
        span = self._span
        own = [each.sha for each in span.delivered_by]
        own += filter(
            None, [span.landing, self._past.arrivals.get(span.start.path if span.start else "")]
        )
        if commit.reverts and any(sha.startswith(commit.reverts) for sha in own):
            return True
        return any(f'"{each.subject}"' in commit.subject for each in span.delivered_by)

    def _undoes_it(self, commit: PastCommit) -> bool:
        """By content: it puts the files back exactly, or is a revert that removes most lines."""
        edits = self._edits(commit)
        put_back = [p for p, touch in edits.items() if touch.after == (self._files[p].before or "")]
        edited = [path for path in put_back if self._files[path].before]
        if len(put_back) > len(self._files) / 2 and (edited or commit.is_revert):
            return True
        if not commit.is_revert or (commit.reverts and self._reverts_another(commit)):
            return False
        added = self._total_added
        return bool(added) and self._removed_by(commit) >= added * _MOSTLY

    def _reverts_another(self, commit: PastCommit) -> bool:
        return any(each.sha.startswith(commit.reverts or "") for each in self._span.since)
