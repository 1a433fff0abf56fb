"""Checks decisions against one version of the code, and the history behind it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import Self

from council.history import History
from council.model.due import DueReason, unsettled
from council.model.events import Emit, ignore
from council.model.evidence import Fact
from council.model.globs import is_glob
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.model.text import count
from council.privacy.screen import Screen
from council.relevance.ties import DecisionCode
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import blob_reader
from council.repo.record_log import RecordLog, read_record_log
from council.repo.repository import Repository
from council.repo.source_tree import SourceTree
from council.repo.subject import Subject
from council.staleness.context import RuleContext, present_paths
from council.staleness.history_reader import HistoryReader
from council.staleness.named_code import NamedCode
from council.staleness.rules import RULES, Rule, with_command
from council.staleness.tripwires import Trip, WireChecker, unchecked_notice, utf16_cause


class StalenessChecker:
    """Runs the rules on the subject's tree and head. Use it with `with`."""

    def __init__(
        self,
        repo: Repository,
        subject: Subject,
        records: str,
        screen: Screen,
        adrs_at: str | None = None,  # the commit that ADRs are read from, if not the work tree
        emit: Emit = ignore,
    ) -> None:
        self._repo, self._head, self._screen = repo, subject.head, screen
        self._adrs_at, self._emit = adrs_at, emit
        self._resources = ExitStack()
        self.code = SourceTree(repo, subject.tree, records)
        self.wires = WireChecker(self.code, self.renamed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @cached_property
    def past(self) -> HistoryReader:
        history = self._resources.enter_context(History(self._repo, self._head, self.code.records))
        history.prepare(self._emit)  # finds damage, which is reported even if no rule reads it
        read_blob = self._resources.enter_context(blob_reader(self._repo))
        return HistoryReader(
            history, lambda folder: self.record_log.arrivals.get(folder), read_blob, self._screen
        )

    @cached_property
    def record_log(self) -> RecordLog:
        return read_record_log(self._repo, self._head, self.code.records)

    def decision_code(self, decisions: Sequence[Decision]) -> DecisionCode:
        """Ties these decisions to the subject's code."""
        code = DecisionCode(self.code, self.past.history, decisions, self._adrs_at)
        return self._resources.enter_context(closing(code))

    def present_paths(self, decision: Decision) -> list[str]:
        return present_paths(self.past, self.code, decision)

    def renamed(self, pattern: str) -> str:
        """The present name of a file that has moved. Any other pattern is returned as it is."""
        if is_glob(pattern) or self.code.paths.matching(pattern):
            return pattern
        return self.past.history.fate(pattern).path or pattern

    def tripped(self, decisions: Sequence[Decision]) -> dict[Tripwire, Trip]:
        return self.wires.tripped(wire for decision in decisions for _, wire in decision.wires)

    def unchecked(self, decisions: Sequence[Decision]) -> list[str]:
        """A notice for each of these decisions' wires that `tripped` could not answer for."""
        files = self.wires.unchecked
        return [
            self._screen.redact(unchecked_notice(decision, wire, utf16_cause(files[wire][0])))
            for decision in decisions
            for _, wire in decision.wires
            if wire in files
        ]

    def reasons(self, decisions: Sequence[Decision]) -> dict[str, list[DueReason]]:
        """Why each decision is due, less what a revisit or a reasoned acceptance has settled.

        Each decision keeps all that was found, from which its `alerts` follow.
        """
        found = {}
        for context in self._contexts(decisions):
            decision = context.decision
            reasons = self._run(RULES.values(), context)
            if decision.adr and decision.status == "proposed":
                reasons = [each for each in reasons if RULES[each.kind].on_proposals]
            decision.due_reasons = [with_command(decision, each) for each in reasons]
            found[decision.id] = unsettled(decision.entries, decision.due_reasons)
        return found

    def since(self, decision: Decision) -> list[Fact]:
        """What the code has done since the decision, in a few lines."""
        rules = [rule for rule in RULES.values() if rule.about_code]
        (context,) = self._contexts([decision])
        facts = [reason.fact for reason in self._run(rules, context)]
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

    def _contexts(self, decisions: Sequence[Decision]) -> Iterator[RuleContext]:
        if decisions:
            trips = self.tripped(decisions)
            named = NamedCode(self.decision_code(decisions), self.past, decisions, self._emit)
            # Decisions on the same files read the same old versions, so they go together.
            for decision in sorted(decisions, key=lambda each: each.paths):
                yield RuleContext(decision, self.code, self.past, trips, named)

    def _run(self, rules: Iterable[Rule], context: RuleContext) -> list[DueReason]:
        """A rule that needs a file which git cannot read is skipped."""
        redact, found = self._screen.redact, {}
        for rule in rules:
            with skipping_unreadable_history(self._repo):
                for reason in rule.find(context):
                    names = tuple(replace(each, name=redact(each.name)) for each in reason.names)
                    found[reason.key] = replace(reason, text=redact(reason.text), names=names)
        return list(found.values())
