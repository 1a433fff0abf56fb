"""Why a decision needs another look, and what a reader is told beside its status."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from council.model.entry import MetaCore
from council.model.evidence import Fact


@dataclass(frozen=True)
class DueName:
    """A path or an identifier in a record, and the commit that removed it or brought it in."""

    name: str
    line: int | None  # in the ADR
    commit: str
    path: str  # the file that had it, or has it


@dataclass(frozen=True)
class DueReason:
    kind: str  # its key in `staleness.rules.RULES`
    key: str  # stays the same while the cause does, so that an entry can settle it
    text: str
    commit: str | None = None
    path: str | None = None
    line: int | None = None
    command: str = ""  # what to run next
    names: tuple[DueName, ...] = ()  # for `drift` and `shipped`, whose `path` is the record's
    strength: float = 1  # orders reasons of one kind: the share of the named code that went or came

    @property
    def fact(self) -> Fact:
        """The reason as an event in the code, so without a place that is in the record."""
        path, line = (None, None) if self.names else (self.path, self.line)
        return Fact(kind="since", text=self.text, path=path, line=line, commit=self.commit)

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if name != "key"}


@dataclass(frozen=True)
class Alert:
    kind: Literal["reverted", "bad outcome", "mixed outcome", "due"]
    text: str


def alerts_of(entries: Sequence[MetaCore], reasons: Sequence[DueReason]) -> list[Alert]:
    """Says whether a decision was reverted, turned out badly or is due, gravest first.

    Looking at a revert settles it as a reason for being due, but the change stays reverted.
    """
    alerts = [Alert("reverted", each.text) for each in reasons if each.kind == "reverted"]
    outcome = next((each for each in reversed(entries) if each.kind == "outcome"), None)
    if outcome and outcome.rating != "good":
        said = f": {outcome.text}" if outcome.text else "."
        text = f"Recorded by {outcome.author} on {outcome.time.date()}{said}"
        alerts.append(Alert("bad outcome" if outcome.rating == "bad" else "mixed outcome", text))
    due = [each.text for each in unsettled(entries, reasons) if each.kind != "reverted"]
    return [*alerts, Alert("due", " ".join(due))] if due else alerts


def unsettled(entries: Sequence[MetaCore], reasons: Sequence[DueReason]) -> list[DueReason]:
    """The reasons that no revisit or reasoned acceptance has looked at."""
    settled = {key for entry in entries for key in entry.settles}
    return [reason for reason in reasons if reason.key not in settled]
