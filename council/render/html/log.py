"""The pages and data that cover the whole log."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from council.model.entry import UnreadableEntry
from council.model.scoreboard import SeatScore, left_out
from council.model.state import Decision
from council.render.html.folders import folder_rows
from council.render.html.links import page_name
from council.render.html.page_data import DueRow, Project
from council.render.html.rows import ListRow, list_row, timeline_events
from council.render.html.shell import site_page

T = TypeVar("T")
Page = tuple[str, dict[str, Any]]  # its tab, and what its template is given

_PER_PAGE = 100


class Attention(NamedTuple):
    """A decision that somebody should look at, and why."""

    row: ListRow
    why: str


@dataclass
class LogPages:
    project: Project
    decisions: list[Decision]
    due: list[DueRow]
    scores: list[SeatScore]
    damage: list[UnreadableEntry]
    paths: Mapping[str, list[str]]  # by decision: those that it governs or is tied to
    folders: Mapping[str, list[str]]  # by decision

    @property
    def names(self) -> list[str]:
        return list(self._pages)

    def render(self, catalog: str) -> dict[str, str]:
        """Renders each page, by file name. `catalog` is the address of the search's list."""
        shared = {"project": self.project, "catalog": catalog}
        return {
            name: site_page(f"{tab}.html", "", tab=tab, **shared, **context)
            for name, (tab, context) in self._pages.items()
        }

    def catalog_script(self, texts: list[str]) -> str:
        """Lists the decisions for the search. `texts` are the addresses of their full text."""
        rows = list(self._rows.values())
        return data_script("catalog", {"fields": ListRow._fields, "rows": rows, "texts": texts})

    @cached_property
    def _pages(self) -> dict[str, Page]:
        rows = list(self._rows.values())
        first = {
            "total": len(rows),
            "due": len(self.due),
            "damage": self.damage,
            "attention": self._attention(),
        }
        pages = {
            **_paged("index", _from_the_end(rows), first),
            **_paged("timeline", _from_the_end(timeline_events(self.decisions)), {}),
            **self._due_pages,
            "map.html": ("map", self._map()),
        }
        if self.project.shows_seats:
            titles = {page_name(key): row.title for key, row in self._rows.items()}
            scores = {"scores": self.scores, "left_out": left_out(self.scores), "titles": titles}
            pages["seats.html"] = ("seats", scores)
        return pages

    @cached_property
    def _due_pages(self) -> dict[str, Page]:
        return _paged("due", _in_pages(self.due) or [[]], {"total": len(self.due)})

    @cached_property
    def _rows(self) -> dict[str, ListRow]:
        """By id, newest first. A decision whose record a revert deleted leads to its due page."""
        by_id = {each.id: each for each in self.decisions}
        due = {each.decision.id for each in self.due}
        rows = [(x, list_row(x, self.paths[x.id], x.id in due, by_id)) for x in self.decisions]
        for name, (_, context) in self._due_pages.items():
            for removed in (each.decision for each in context["items"] if not each.in_log):
                row = list_row(removed, removed.paths, True, by_id)
                address = f"{name}#{page_name(removed.id)}"
                rows.append((removed, row._replace(address=address, origin="record deleted")))
        rows.sort(key=lambda each: each[0].date or date.min, reverse=True)
        return {decision.id: row for decision, row in rows}

    def _attention(self) -> list[Attention]:
        """What is due, then what stands though it went badly, then what awaits a ruling."""
        found = {each.decision.id: each.reasons[0].text for each in self.due}
        for each in self.decisions:
            if each.stands and each.alerts:
                found.setdefault(each.id, each.alerts[0].text)
        for each in self.decisions:
            if each.status == "contested":
                found.setdefault(each.id, f"It needs a ruling: {each.why_status}.")
        for each in self.decisions:
            if each.status == "proposed":
                since = f" since {each.date}" if each.date else ""
                found.setdefault(each.id, f"It has been waiting for a ruling{since}.")
        return [Attention(self._rows[key], why) for key, why in found.items()]

    def _map(self) -> dict[str, Any]:
        """Leaves out the decisions that have ended, since they govern nothing."""
        current = {each.id: self.folders[each.id] for each in self.decisions if not each.has_ended}
        unplaced = [key for key, folders in current.items() if not folders]
        return {"folders": folder_rows(current), "unplaced": unplaced, "rows": self._rows}


def data_script(kind: str, data: object) -> str:
    """Wraps data in a script, since a page opened from disk may not fetch a file."""
    return f"councilLoaded({json.dumps([kind, data], separators=(',', ':'))})"


def _in_pages(items: list[T]) -> list[list[T]]:
    return [items[start : start + _PER_PAGE] for start in range(0, len(items), _PER_PAGE)]


def _from_the_end(newest_first: list[T]) -> list[list[T]]:
    """Cuts a list into pages from its oldest end, so that an item keeps its page."""
    first = _PER_PAGE + len(newest_first) % _PER_PAGE
    return [newest_first[:first], *_in_pages(newest_first[first:])]


def _paged(
    tab: str, pages: Sequence[Sequence[object]], first_only: dict[str, Any]
) -> dict[str, Page]:
    """Names one tab's pages. `first_only` adds to the first page's context."""
    named = {}
    names = [f"{tab}.html", *(f"{tab}-{number}.html" for number in range(len(pages) - 1, 0, -1))]
    for place, items in enumerate(pages):
        context = {
            "items": items,
            "before": names[place - 1] if place else None,
            "after": names[place + 1] if place + 1 < len(names) else None,
        }
        named[names[place]] = (tab, context if place else context | first_only)
    return named
