"""The pages and data that cover the whole log."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from council.model.entry import UnreadableEntry
from council.model.scoreboard import SeatScore
from council.model.state import Decision
from council.model.text import clip
from council.render.escape import visible
from council.render.html.links import page_name
from council.render.html.page_data import DueRow, Project
from council.render.html.shell import site_page

T = TypeVar("T")

_PER_PAGE = 100
_SUMMARY_CHARS = 220
_CALL = "councilLoaded("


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


@dataclass(frozen=True)
class IndexPage:
    """A page not yet rendered. Its context prints in full, so its text can serve as a stamp."""

    name: str
    template: str
    context: dict[str, Any]

    def html(self, project: Project) -> str:
        return site_page(self.template, "", project=project, **self.context)


def rows_of(decisions: Sequence[Decision]) -> list[ListRow]:
    """With none yet marked as due."""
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
            due=False,
            successor=(page_name(successor.id), visible(successor.title)) if successor else None,
        )
        rows.append(row)
    return rows


def timeline_events(decisions: Sequence[Decision]) -> list[TimelineEvent]:
    """Newest first. An ADR that states no date has no place among them."""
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
            happening = TimelineEvent(day, page, each.title, entry.kind, word, entry.author, text)
            timed.append((day, entry.time.timestamp(), happening))
    timed.sort(key=lambda each: each[:2], reverse=True)
    return [happening for _, _, happening in timed]


def sheets(
    rows: list[ListRow],
    happenings: list[TimelineEvent],
    due: list[DueRow],
    scores: list[SeatScore],
    damage: list[UnreadableEntry],
) -> Iterator[IndexPage]:
    index = {"total": len(rows), "due": len(due), "damage": damage}
    yield from _paged("index", _from_the_end(rows), index)
    yield from _paged("timeline", _from_the_end(happenings), {})
    by_urgency = [due[start : start + _PER_PAGE] for start in range(0, len(due), _PER_PAGE)]
    yield from _paged("due", by_urgency or [[]], {"total": len(due)})
    yield IndexPage("seats.html", "seats.html", {"tab": "seats", "scores": scores})


def data_script(kind: str, data: object) -> str:
    """Data as a script, since a page opened from disk may not fetch a file."""
    return f"{_CALL}{json.dumps([kind, data], separators=(',', ':'))})"


def script_data(script: str) -> Any:
    return json.loads(script[len(_CALL) : -1])[1]


def catalog_script(rows: list[ListRow], texts: list[str]) -> str:
    """`texts` names the scripts that hold the decisions' full text."""
    return data_script("catalog", {"fields": ListRow._fields, "rows": rows, "texts": texts})


def _from_the_end(newest_first: list[T]) -> list[list[T]]:
    """Pages are cut from the oldest, so that a new entry changes only the first."""
    first = min(len(newest_first), _PER_PAGE + len(newest_first) % _PER_PAGE)
    starts = range(first, len(newest_first), _PER_PAGE)
    return [newest_first[:first], *(newest_first[start : start + _PER_PAGE] for start in starts)]


def _paged(
    tab: str, pages: Sequence[Sequence[object]], front: dict[str, Any]
) -> Iterator[IndexPage]:
    names = [f"{tab}.html", *(f"{tab}-{number}.html" for number in range(len(pages) - 1, 0, -1))]
    for place, items in enumerate(pages):
        context = {
            "tab": tab,
            "items": items,
            "before": names[place - 1] if place else None,
            "after": names[place + 1] if place + 1 < len(names) else None,
        }
        yield IndexPage(names[place], f"{tab}.html", context if place else context | front)
