"""The rows of the log's list and timeline, and the tags that say how a decision stands."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from council.model.state import Decision, EntrySummary
from council.render.escape import visible
from council.render.html.links import page_name
from council.render.html.snippets import markdown_text, snippet

_ALERT_TONES = {"due": "due", "mixed outcome": "mixed"}


class Tag(NamedTuple):
    word: str
    tone: str  # the style sheet gives it a colour


class ListRow(NamedTuple):
    """A decision in a list. The search script is given the same fields."""

    address: str  # from the top of the site
    label: str
    title: str
    status: str
    tags: list[Tag]
    date: str
    origin: str  # the panel's verdict, or how else the decision came about
    summary: str
    paths: list[str]
    seats: list[str]
    due: bool
    successor: tuple[str, str] | None  # its address and name


class TimelineEvent(NamedTuple):
    date: str  # empty for an ADR that states none
    decision: Decision
    entry: EntrySummary | None = None  # None for the writing of an ADR
    text: str = ""


def page_address(decision: Decision) -> str:
    return f"decisions/{page_name(decision.id)}"


def status_tags(decision: Decision) -> list[Tag]:
    """The status, then each alert. A status has no colour beside an alert graver than "due"."""
    kinds = [alert.kind for alert in decision.alerts]
    word = "no status" if decision.status == "unknown" else decision.status
    status = Tag(word, "" if set(kinds) - {"due"} else decision.status)
    return [status, *(Tag(kind, _ALERT_TONES.get(kind, "bad")) for kind in kinds)]


def list_row(
    decision: Decision, paths: list[str], due: bool, by_id: Mapping[str, Decision]
) -> ListRow:
    latest, successor = decision.latest, None
    if later := by_id.get(decision.superseded_by or ""):
        successor = page_address(later), visible(f"{later.label} {later.title}".strip())
    no_panel = "existing ADR" if decision.adr else "no panel"
    summary = markdown_text(latest.recommendation) if latest else decision.summary
    return ListRow(
        address=page_address(decision),
        label=visible(decision.label),
        title=visible(decision.title),
        status=decision.status,
        tags=status_tags(decision),
        date=decision.date.isoformat() if decision.date else "",
        origin=visible(f"panel: {latest.verdict}") if latest and latest.seats else no_panel,
        summary=visible(snippet(summary.removeprefix("- "))),
        paths=paths,
        seats=sorted({visible(seat) for entry in decision.entries for seat in entry.seats}),
        due=due,
        successor=successor,
    )


def timeline_events(decisions: Sequence[Decision]) -> list[TimelineEvent]:
    """Lists every entry and every ADR, newest first. ADRs that state no date come last."""
    events = [TimelineEvent(x.date.isoformat() if x.date else "", x) for x in decisions if x.adr]
    for each in decisions:
        for entry in each.entries:
            text = snippet(markdown_text(entry.text))
            events.append(TimelineEvent(entry.time.date().isoformat(), each, entry, text))
    events.sort(key=lambda x: (x.date, x.entry.time.timestamp() if x.entry else 0), reverse=True)
    return events
