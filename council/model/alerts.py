"""What a reader must be told beside a decision's status."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from council.model.due import DueReason
from council.model.entry import MetaCore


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
