"""The tags that say how a decision stands."""

from typing import NamedTuple

from council.model.state import Decision

_ALERT_TONES = {"due": "due", "mixed outcome": "mixed"}


class Tag(NamedTuple):
    word: str
    tone: str  # the style sheet gives it a colour


def status_tags(decision: Decision) -> list[Tag]:
    """The status, then each alert. A status has no colour beside an alert graver than "due"."""
    kinds = [alert.kind for alert in decision.alerts]
    word = "no status" if decision.status == "unknown" else decision.status
    status = Tag(word, "" if set(kinds) - {"due"} else decision.status)
    return [status, *(Tag(kind, _ALERT_TONES.get(kind, "bad")) for kind in kinds)]
