"""The pages and data that cover the whole log."""

import json
from collections.abc import Container, Sequence
from typing import Any, NamedTuple, TypeVar

from council.model.entry import UnreadableEntry
from council.model.scoreboard import SeatScore, left_out
from council.model.state import Decision
from council.model.text import clip
from council.render.escape import visible
from council.render.html.links import page_name
from council.render.html.page_data import DueRow, Project
from council.render.html.shell import site_page

T = TypeVar("T")

_PER_PAGE = 100
_SUMMARY_CHARS = 220


class ListRow(NamedTuple):
    """A decision in a list. The search script is given the same fields."""

    page: str
    title: str
    status: str
    date: str
    origin: str  # the panel's verdict, or how else the decision came about
    summary: str
    paths: list[str]
    seats: list[str]
    due: bool
    successor: tuple[str, str] | None  # its page and title


class TimelineEvent(NamedTuple):
    date: str
    page: str
    title: str
    kind: str
    word: str | None
    author: str
    text: str


def list_rows(decisions: Sequence[Decision], due: Container[str]) -> list[ListRow]:
    """Makes a row for each decision. `due` holds the ids of those that need another look."""
    by_id, rows = {each.id: each for each in decisions}, []
    for each in decisions:
        latest, successor = each.latest, by_id.get(each.superseded_by or "")
        summary = (latest.recommendation if latest else each.summary)[: 2 * _SUMMARY_CHARS]
        no_panel = "existing ADR" if each.adr else "no panel"
        row = ListRow(
            page=page_name(each.id),
            title=visible(each.title),
            status=each.status,
            date=each.date.isoformat() if each.date else "",
            origin=visible(f"panel: {latest.verdict}") if latest and latest.seats else no_panel,
            summary=visible(clip(summary.replace("`", ""), _SUMMARY_CHARS)),
            paths=each.paths,
            seats=sorted({visible(seat) for entry in each.entries for seat in entry.seats}),
            due=each.id in due,
            successor=(page_name(successor.id), visible(successor.title)) if successor else None,
        )
        rows.append(row)
    return rows


def timeline_events(decisions: Sequence[Decision]) -> list[TimelineEvent]:
    """Lists every entry and every ADR that states a date, newest first."""
    timed = []
    for each in decisions:
        page = page_name(each.id)
        if each.adr and each.date:
            day = each.date.isoformat()
            timed.append((day, 0.0, TimelineEvent(day, page, each.title, "record", None, "", "")))
        for entry in each.entries:
            day = entry.time.date().isoformat()
            word = (entry.ruling or entry.verdict) if entry.seats else entry.rating
            text = clip(entry.text, _SUMMARY_CHARS) if entry.text else ""
            event = TimelineEvent(day, page, each.title, entry.kind, word, entry.author, text)
            timed.append((day, entry.time.timestamp(), event))
    timed.sort(key=lambda each: each[:2], reverse=True)
    return [event for _, _, event in timed]


def index_pages(
    project: Project,
    rows: list[ListRow],
    events: list[TimelineEvent],
    due: list[DueRow],
    scores: list[SeatScore],
    damage: list[UnreadableEntry],
) -> dict[str, str]:
    """Renders the list, the timeline, the due decisions and the seats' scores, by file name."""
    totals = {"total": len(rows), "due": len(due), "damage": damage}
    by_urgency = [due[start : start + _PER_PAGE] for start in range(0, len(due), _PER_PAGE)]
    return {
        **_paged(project, "index", _from_the_end(rows), totals),
        **_paged(project, "timeline", _from_the_end(events), {}),
        **_paged(project, "due", by_urgency or [[]], {"total": len(due)}),
        "seats.html": _seats_page(project, rows, scores),
    }


def _seats_page(project: Project, rows: list[ListRow], scores: list[SeatScore]) -> str:
    titles = {row.page: row.title for row in rows}
    context = {"scores": scores, "left_out": left_out(scores), "titles": titles}
    return site_page("seats.html", "", project=project, tab="seats", **context)


def data_script(kind: str, data: object) -> str:
    """Wraps data in a script, since a page opened from disk may not fetch a file."""
    return f"councilLoaded({json.dumps([kind, data], separators=(',', ':'))})"


def catalog_script(rows: list[ListRow], texts: list[str]) -> str:
    """Lists the decisions for the search. `texts` names the scripts with their full text."""
    return data_script("catalog", {"fields": ListRow._fields, "rows": rows, "texts": texts})


def _from_the_end(newest_first: list[T]) -> list[list[T]]:
    """Cuts a list into pages from its oldest end, so that a new entry changes only the first."""
    first = min(len(newest_first), _PER_PAGE + len(newest_first) % _PER_PAGE)
    starts = range(first, len(newest_first), _PER_PAGE)
    return [newest_first[:first], *(newest_first[start : start + _PER_PAGE] for start in starts)]


def _paged(
    project: Project, tab: str, pages: Sequence[Sequence[object]], first_only: dict[str, Any]
) -> dict[str, str]:
    """Renders one tab's pages, by file name. `first_only` adds to the first page's context."""
    rendered = {}
    names = [f"{tab}.html", *(f"{tab}-{number}.html" for number in range(len(pages) - 1, 0, -1))]
    for place, items in enumerate(pages):
        context: dict[str, Any] = {
            "project": project,
            "tab": tab,
            "items": items,
            "before": names[place - 1] if place else None,
            "after": names[place + 1] if place + 1 < len(names) else None,
        }
        extra = {} if place else first_only
        rendered[names[place]] = site_page(f"{tab}.html", "", **context, **extra)
    return rendered
