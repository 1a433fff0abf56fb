"""The rows of the log's list and timeline."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from council.model.state import Decision
from council.render.escape import visible
from council.render.html.links import page_name
from council.render.html.snippets import markdown_text, snippet
from council.render.html.tags import Tag, status_tags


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
    page: str
    label: str
    title: str
    kind: str
    word: str | None
    author: str
    text: str


def page_address(decision: Decision) -> str:
    return f"decisions/{page_name(decision.id)}"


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
    timed = []
    for each in decisions:
        named = page_name(each.id), each.label, each.title
        if each.adr:
            day = each.date.isoformat() if each.date else ""
            timed.append((day, 0.0, TimelineEvent(day, *named, "record", None, "", "")))
        for entry in each.entries:
            day = entry.time.date().isoformat()
            word = (entry.ruling or entry.verdict) if entry.seats else entry.rating
            text = snippet(markdown_text(entry.text))
            event = TimelineEvent(day, *named, entry.kind, word, entry.author, text)
            timed.append((day, entry.time.timestamp(), event))
    timed.sort(key=lambda each: each[:2], reverse=True)
    return [event for _, _, event in timed]
