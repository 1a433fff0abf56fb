"""The pages and data that cover the whole log."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from council.model.due import DueReason
from council.model.entry import UnreadableEntry
from council.model.scoreboard import SeatScore, left_out
from council.model.state import Decision
from council.render.html.folders import folder_rows
from council.render.html.links import page_name
from council.render.html.page_data import Project
from council.render.html.rows import ListRow, list_row, timeline_events
from council.render.html.shell import site_page

T = TypeVar("T")
Page = dict[str, Any]

_PER_PAGE = 100


@dataclass
class LogPages:
    project: Project
    decisions: list[Decision]
    due: Sequence[tuple[Decision, list[DueReason]]]
    scores: list[SeatScore]
    damage: list[UnreadableEntry]
    paths: Mapping[str, list[str]]  # by decision: those that it governs or is tied to
    folders: Mapping[str, list[str]]  # by decision

    def render(self, catalog: str) -> dict[str, str]:
        """Renders each page, by file name. `catalog` is the address of the search's list."""
        shared = {"project": self.project, "catalog": catalog}
        return {
            name: site_page(f"{page['tab']}.html", "", page | shared)
            for name, page in self.contexts.items()
        }

    def catalog_script(self, texts: list[str]) -> str:
        """Lists the decisions for the search. `texts` are the addresses of their full text."""
        rows = list(self._rows.values())
        return data_script("catalog", {"fields": ListRow._fields, "rows": rows, "texts": texts})

    @cached_property
    def contexts(self) -> dict[str, Page]:
        """What each page's template is given, by file name."""
        rows = list(self._rows.values())
        index = {"due": len(self.due), "damage": self.damage, "attention": self._attention()}
        pages = {
            **_paged("index", _from_the_end(rows), total=len(rows), **index),
            **_paged("timeline", _from_the_end(timeline_events(self.decisions))),
            **self._due_pages,
            "map.html": self._map(),
        }
        if self.project.shows_seats:
            scores = {"scores": self.scores, "left_out": left_out(self.scores)}
            pages["seats.html"] = {"tab": "seats", "rows": self._rows, **scores}
        return pages

    @cached_property
    def _due_pages(self) -> dict[str, Page]:
        in_log = {each.id for each in self.decisions}
        return _paged("due", _in_pages(self.due) or [[]], total=len(self.due), in_log=in_log)

    @cached_property
    def _rows(self) -> dict[str, ListRow]:
        """By id, newest first. A decision whose record a revert deleted leads to its due page."""
        by_id = {each.id: each for each in self.decisions}
        due = {each.id for each, _ in self.due}
        found = {x.id: list_row(x, self.paths[x.id], x.id in due, by_id) for x in self.decisions}
        for name, page in self._due_pages.items():
            for removed in (each for each, _ in page["items"] if each.id not in by_id):
                row = list_row(removed, removed.paths, True, by_id)
                address = f"{name}#{page_name(removed.id)}"
                found[removed.id] = row._replace(address=address, origin="record deleted")
        return dict(sorted(found.items(), key=lambda item: item[1].date, reverse=True))

    def _attention(self) -> list[tuple[ListRow, str]]:
        """What is due, then what stands though it went badly, then what awaits a ruling."""
        found = {each.id: reasons[0].text for each, reasons in self.due}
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
        return [(self._rows[key], why) for key, why in found.items()]

    def _map(self) -> Page:
        """Leaves out the decisions that have ended, since they govern nothing."""
        current = {each.id: self.folders[each.id] for each in self.decisions if not each.has_ended}
        unplaced = [key for key, folders in current.items() if not folders]
        return {
            "tab": "map",
            "folders": folder_rows(current),
            "unplaced": unplaced,
            "rows": self._rows,
        }


def data_script(kind: str, data: object) -> str:
    """Wraps data in a script, since a page opened from disk may not fetch a file."""
    return f"councilLoaded({json.dumps([kind, data], separators=(',', ':'))})"


def _in_pages(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + _PER_PAGE] for start in range(0, len(items), _PER_PAGE)]


def _from_the_end(newest_first: list[T]) -> list[Sequence[T]]:
    """Cuts a list into pages from its oldest end, so that an item keeps its page."""
    first = _PER_PAGE + len(newest_first) % _PER_PAGE
    return [newest_first[:first], *_in_pages(newest_first[first:])]


def _paged(tab: str, pages: Sequence[Sequence[object]], **shared: object) -> dict[str, Page]:
    """Names one tab's pages, and links each to those before and after it."""
    names = [f"{tab}.html", *(f"{tab}-{number}.html" for number in range(len(pages) - 1, 0, -1))]
    linked = zip(names, pages, [None, *names[:-1]], [*names[1:], None], strict=True)
    return {
        name: {"tab": tab, "items": items, "before": before, "after": after, **shared}
        for name, items, before, after in linked
    }
