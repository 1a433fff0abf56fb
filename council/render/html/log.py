"""The pages and data that cover the whole log."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import commonpath
from typing import Any, NamedTuple, TypeVar

from council.model.entry import UnreadableEntry
from council.model.globs import is_glob, normal, stem
from council.model.scoreboard import SeatScore, left_out
from council.model.state import Decision, EntrySummary
from council.render.escape import visible
from council.render.html.page_data import StalenessReport, Tag, page_address, page_name, status_tags
from council.render.html.snippets import markdown_text, snippet

T = TypeVar("T")
Page = dict[str, Any]
"""What a page's template is given. Its `tab` names the template."""

_PER_PAGE = 100
_MOST_IN_A_ROW = 4  # on the map, a folder with more decisions is shown by its subfolders
_FEW_FOLDERS = 12  # up to this many folders are all shown
_DEEPEST = 12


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


def log_pages(
    decisions: list[Decision],
    today: StalenessReport,
    scores: list[SeatScore] | None,
    damage: list[UnreadableEntry],
) -> tuple[dict[str, Page], list[ListRow]]:
    """Returns the pages by file name, and the list's rows. Without `scores`, no seats' page."""
    by_id = {each.id: each for each in decisions}
    pages = _paged("due", _in_pages(today.due) or [[]], total=len(today.due), in_log=by_id)
    rows = _rows(by_id, today, pages)
    listed = list(rows.values())
    attention = [(rows[key], why) for key, why in _attention(decisions, today).items()]
    index = {"due": len(today.due), "damage": damage, "attention": attention}
    pages |= _paged("index", _from_the_end(listed), total=len(rows), **index)
    pages |= _paged("timeline", _from_the_end(_events(decisions)))
    pages["map.html"] = {"tab": "map", "rows": rows, **_map(decisions, today)}
    if scores is not None:
        seats = {"scores": scores, "left_out": left_out(scores)}
        pages["seats.html"] = {"tab": "seats", "rows": rows, **seats}
    return pages, listed


def data_script(kind: str, data: object) -> str:
    """Wraps data in a script, since a page opened from disk may not fetch a file."""
    return f"councilLoaded({json.dumps([kind, data], separators=(',', ':'))})"


def _rows(
    by_id: Mapping[str, Decision], today: StalenessReport, due_pages: Mapping[str, Page]
) -> dict[str, ListRow]:
    """By id, newest first. A decision whose record a revert deleted leads to its due page."""
    due = {each.id for each, _ in today.due}
    found = {}
    for key, each in by_id.items():
        paths = dict.fromkeys([*each.paths, *(code.path for code in today.of(each).code)])
        found[key] = _row(each, list(paths), key in due, by_id)
    for name, page in due_pages.items():
        for removed in (each for each, _ in page["items"] if each.id not in by_id):
            row = _row(removed, removed.paths, True, by_id)
            address = f"{name}#{page_name(removed.id)}"
            found[removed.id] = row._replace(address=address, origin="record deleted")
    return dict(sorted(found.items(), key=lambda item: item[1].date, reverse=True))


def _row(decision: Decision, paths: list[str], due: bool, by_id: Mapping[str, Decision]) -> ListRow:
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


def _attention(decisions: list[Decision], today: StalenessReport) -> dict[str, str]:
    """By id: what is due, then what stands though it went badly, then what awaits a ruling."""
    found = {each.id: reasons[0].text for each, reasons in today.due}
    for each in decisions:
        if each.stands and each.alerts:
            found.setdefault(each.id, each.alerts[0].text)
    for each in decisions:
        if each.status == "contested":
            found.setdefault(each.id, f"It needs a ruling: {each.why_status}.")
    for each in decisions:
        if each.status == "proposed":
            since = f" since {each.date}" if each.date else ""
            found.setdefault(each.id, f"It has been waiting for a ruling{since}.")
    return found


def _events(decisions: list[Decision]) -> list[tuple[str, Decision, EntrySummary | None]]:
    """Dates every entry and every ADR, newest first. ADRs that state no date come last."""
    adrs = [(x.date.isoformat() if x.date else "", x, None) for x in decisions if x.adr]
    entries = [(x.time.date().isoformat(), each, x) for each in decisions for x in each.entries]
    events = [*adrs, *entries]
    return sorted(events, key=lambda x: (x[0], x[2].time.timestamp() if x[2] else 0), reverse=True)


def _map(decisions: list[Decision], today: StalenessReport) -> Page:
    """Says which folders have which decisions. Those that have ended govern nothing."""
    places, unplaced = [], []
    for each in (each for each in decisions if not each.has_ended):
        paths = [(code.path, code.is_folder) for code in today.of(each).code]
        paths += [(path, path in today.folders) for path in each.recorded_paths]
        places += [(_folder_of(*path).split("/"), each.id) for path in paths]
        if not paths:
            unplaced.append(each.id)
    few = len({tuple(parts) for parts, _ in places}) <= _FEW_FOLDERS
    folders = list(_by_folder(places, 0, 0 if few else _MOST_IN_A_ROW))
    return {"folders": folders, "unplaced": unplaced}


def _folder_of(pattern: str, is_folder: bool) -> str:
    """The folder that holds all that a path or a glob names."""
    path = normal(pattern)
    if is_glob(path):
        return stem(path).rpartition("/")[0]
    return path if is_folder else path.rpartition("/")[0]


def _by_folder(
    places: list[tuple[list[str], str]], depth: int, most: int
) -> Iterator[tuple[str, list[str]]]:
    """Groups places by their next folder, and divides each crowded group further."""
    groups = defaultdict(list)
    for parts, key in places:
        groups[tuple(parts[depth : depth + 1])].append((parts, key))
    for name, group in sorted(groups.items()):
        ids = list(dict.fromkeys(key for _, key in group))
        if name and len(ids) > most and depth < _DEEPEST:
            yield from _by_folder(group, depth + 1, most)
        else:
            yield commonpath(["/".join(parts) for parts, _ in group]), ids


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
