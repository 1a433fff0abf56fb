"""Holds decisions against today's code and history. It serves `due`, `check` and `revisit`."""

import shlex
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Self

from council.app.workspace import Workspace
from council.history import History
from council.model.due import DueReason
from council.model.evidence import Fact
from council.model.globs import matches
from council.model.state import Decision
from council.model.synthesis import Assumption, Tripwire
from council.model.text import count
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import blob_reader
from council.repo.record_log import RecordLog, read_record_log
from council.repo.repository import literal
from council.repo.subject import Subject
from council.staleness.evaluate import Aftermath, present_name, survey
from council.staleness.history_reader import HistoryReader
from council.staleness.tripwires import SourceTree, Trip, wire_reason

_OUTCOME_EXPECTED_AFTER = 180  # days
_MOST_TRACED = 20  # vanished texts traced to their commit, which takes a git call each


class StalenessChecker:
    """Use it with `with`. By default it looks at the checkout, uncommitted edits included."""

    def __init__(self, workspace: Workspace, subject: Subject | None = None) -> None:
        self._workspace = workspace
        self._subject = subject or workspace.code_today()
        self._resources = ExitStack()
        self._traced = 0
        self.code = SourceTree(workspace.repo, self._subject.tree, workspace.settings.records)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @cached_property
    def past(self) -> HistoryReader:
        repo, records = self._workspace.repo, self._workspace.settings.records
        history = self._resources.enter_context(History(repo, self._subject.head, records))
        history.prepare()  # before waiting for the record log, which may be under way
        read_blob = self._resources.enter_context(blob_reader(repo))
        return HistoryReader(
            history,
            lambda folder: self.record_log.result().arrivals.get(folder),
            read_blob,
            self._workspace.screen,
        )

    @cached_property
    def record_log(self) -> Future[RecordLog]:
        """Git takes long over it in a new clone, so a caller may start it before it is needed."""
        repo, records = self._workspace.repo, self._workspace.settings.records
        pool = self._resources.enter_context(ThreadPoolExecutor())
        return pool.submit(read_record_log, repo, self._subject.head, records)

    def aftermath(self, decisions: Sequence[Decision]) -> dict[str, Aftermath]:
        repo = self._workspace.repo
        return {each.id: survey(repo, self.past, self.code, each) for each in decisions}

    def renamed(self, pattern: str) -> str:
        return pattern if self.code.paths.matching(pattern) else present_name(self.past, pattern)

    def tripped(self, decisions: Sequence[Decision]) -> dict[Tripwire, Trip]:
        wires = [wire for decision in decisions for _, wire in decision.wires]
        return self.code.tripped(wires, date.today(), self.renamed)

    def signs(self, decisions: Sequence[Decision]) -> dict[str, list[DueReason]]:
        """What the code shows about each decision, whether or not someone has looked at it."""
        aftermath, trips, redact = (
            self.aftermath(decisions),
            self.tripped(decisions),
            self._workspace.redact,
        )
        found = {}
        for decision in decisions:
            wires = [
                self._tripwire(decision, a, w, trips[w]) for a, w in decision.wires if w in trips
            ]
            reasons = {each.key: each for each in [*aftermath[decision.id].reasons, *wires]}
            found[decision.id] = [
                replace(each, text=redact(each.text)) for each in reasons.values()
            ]
        return found

    def reasons(self, decisions: Sequence[Decision]) -> dict[str, list[DueReason]]:
        """Why each decision is due, less what a revisit or a reasoned acceptance has settled."""
        signs, found = self.signs(decisions), {}
        for decision in decisions:
            settled = {key for entry in decision.entries for key in entry.settles}
            found[decision.id] = [
                replace(reason, command=next_command(decision, reason))
                for reason in [*signs[decision.id], *_calendar(decision)]
                if reason.key not in settled
            ]
        return found

    def since(self, decision: Decision) -> list[Fact]:
        """What the code has done since the decision, in a few lines."""
        facts = [reason.fact for reason in self.signs([decision])[decision.id]]
        if not decision.paths:
            return facts
        commits = self.past.of(decision).since
        if not self.past.history.complete:
            text = "This clone lacks part of its history, so what else happened is unknown."
        elif commits:
            many = count(len(commits), "commit")
            text = f"{many} touched its paths since, last {self.past.named(commits[0])}."
        else:
            text = "No commit has touched its paths since."
        return [*facts, Fact(kind="since", text=text)]

    def _tripwire(
        self, decision: Decision, assumption: Assumption, wire: Tripwire, trip: Trip
    ) -> DueReason:
        if trip.path:
            place = f"{trip.path}:{trip.line}" if trip.line else trip.path
            return replace(
                wire_reason(assumption, wire, f"at {place}"), path=trip.path, line=trip.line
            )
        if wire.kind == "date":
            return wire_reason(assumption, wire)
        commits = self.past.of(decision, decision.operative, [wire.glob or "."]).since
        if wire.kind == "text_vanishes" and len(commits) > 1 and self._traced < _MOST_TRACED:
            self._traced += 1
            files = {
                path
                for commit in commits[:200]
                for path in commit.paths
                if matches(wire.glob, path)
            }
            search = (
                "--no-walk=unsorted",
                "--format=%H",
                f"-S{wire.value}",
                *(c.sha for c in commits[:200]),
            )
            repo, paths = self._workspace.repo, map(literal, sorted(files)[:200])
            with skipping_unreadable_history(repo):
                culprits = repo.text("log", *search, "--", *paths).split()
                commits = [each for each in commits if each.sha in culprits[:1]] or commits
        if not commits:
            where = "in edits that are not committed" if self.past.history.complete else ""
            return wire_reason(assumption, wire, where)
        return replace(
            wire_reason(assumption, wire, f"by {self.past.named(commits[0])}"),
            commit=commits[0].sha,
        )


def next_command(decision: Decision, reason: DueReason) -> str:
    name = shlex.quote(decision.id)
    has_outcome = any(entry.kind == "outcome" for entry in decision.entries)
    if reason.kind == "no-outcome":
        return f"council outcome {name} good|mixed|bad"
    if reason.kind == "reverted" and not has_outcome:
        return f"council outcome {name} bad"
    return f"council {'retire' if reason.kind in ('reverted', 'deleted') else 'revisit'} {name}"


def _calendar(decision: Decision) -> list[DueReason]:
    today, review_by, reasons = date.today(), decision.review_by, []
    if review_by and review_by < today:
        reasons.append(
            DueReason(
                "review-date", f"review:{review_by}", f"Its review date, {review_by}, has passed."
            )
        )
    has_outcome = any(entry.kind == "outcome" for entry in decision.entries)
    age = (today - decision.date).days if decision.date and not decision.adr else 0
    if age > _OUTCOME_EXPECTED_AFTER and not has_outcome:
        reasons.append(
            DueReason("no-outcome", "no-outcome", f"It is {age} days old and has no outcome.")
        )
    return reasons
