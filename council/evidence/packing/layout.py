"""Shares the window between the diff, what was added to it, and what was found."""

from dataclasses import dataclass, field

from council.evidence.collectors.protocol import CollectorContext, Space
from council.evidence.diff.items import Breadth, describe, diff_item, one_line_items
from council.evidence.packing.budget import Fitted, fit_fairly, fit_in_order, into_parts, size_of
from council.evidence.packing.masked import hides_behaviour, why_masked
from council.evidence.packing.triage import Triage
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission, parse_numbered
from council.model.text import CHARS_PER_TOKEN, count
from council.repo.diff import FileChange
from council.source.embedded import without_embedded_data
from council.source.kinds import generated_kind, is_source

MAX_PARTS = 32
# Reviews get worse as context grows, so these hold however large the window is.
_SUPPORT_FOR_A_CHANGE = 5_000
_SUPPORT_FOR_A_QUESTION = 9_000
_SUPPORT_FOR_A_PART = 2_000
_DIFF_BESIDE_A_QUESTION = 12_000
_FUNCTIONS = 4_000
_FILES_WITH_FUNCTIONS = 60
_SMALL_WINDOW = 8_000


@dataclass
class Layout:
    items: list[Evidence] = field(default_factory=list)
    omitted: list[Omission] = field(default_factory=list)

    def add(self, fitted: Fitted, unread: bool = False) -> None:
        self.items += fitted.kept
        self.omitted += fitted.omissions(unread)

    def add_support(self, items: list[Evidence], room: int) -> None:
        fitted = fit_in_order(items, room)
        dropped, fitted.dropped = fitted.dropped, []
        self.add(fitted)
        if dropped:  # one line, since the list of omissions takes room too
            kinds = ", ".join(dict.fromkeys(item.kind for item in dropped))
            what = f"{count(len(dropped), 'lesser item')} ({kinds})"
            self.omitted.append(Omission(what=what, reason="left out to keep the evidence short"))


class Diff:
    """The diff's items at each breadth, redacted."""

    def __init__(self, context: CollectorContext, triage: Triage) -> None:
        self._context, self._triage = context, triage
        self._items: dict[Breadth, list[Evidence]] = {}
        self._parsed = {each.change.path: each.new for each in context.parsed_changes}
        self._masked: set[str] = set()

    def at(self, breadth: Breadth) -> list[Evidence]:
        if breadth not in self._items:
            items = [
                self._item(change, index < _FILES_WITH_FUNCTIONS, breadth)
                for index, change in enumerate(self._triage.read)
            ]
            items += map(self._context.screen, one_line_items(self._triage.summarised))
            self._items[breadth] = items
        return self._items[breadth]

    def _item(self, change: FileChange, with_functions: bool, breadth: Breadth) -> Evidence:
        edited = with_functions and change.before and is_source(change.path)
        text = self._context.text(change.after) if edited and change.after else ""
        item = diff_item(change, text, breadth, self._parsed.get(change.path))
        redacted = self._context.screen(item)
        if hides_behaviour(change, item.text, redacted.text):
            self._masked.add(change.path)
        return redacted

    def masked(self) -> list[Omission]:
        """The files, of those laid out so far, in which redaction hid what the change does."""
        return [
            Omission(what=path, reason=why_masked(path), unread="diff")
            for path in sorted(self._masked)
        ]

    def widest(self, room: int) -> list[Evidence] | None:
        """The diff with as many lines around each edit as there is room for; None if none fits."""
        plain = size_of(self.at("plain"))
        if plain <= room // 2:
            extra = min(_FUNCTIONS, (room - plain) // 4)
            return self.at("wide" if size_of(self.at("wide")) <= plain + extra else "plain")
        if plain <= room - _SUPPORT_FOR_A_PART:
            return self.at("plain")
        return self.at("tight") if plain < 3 * room and size_of(self.at("tight")) <= room else None

    def overview(self) -> Evidence:
        rows = "\n".join(f"{x.path} ({describe(x)})" for x in self._context.visible_changes)
        why = "the diff is read in parts"
        item = Evidence(kind="overview", title="All the changed files", why=why, text=rows)
        return self._context.screen(item)

    def refuse_if_too_large(self) -> None:
        """Raises if no seat could read the diff. Only changed lines are counted, which is quick."""
        for change in self._context.visible_changes:
            if (
                change.too_large
                and change.after
                and is_source(change.path)
                and not generated_kind(change.path)
            ):
                remedy = "Split the file, or review the rest in a change of its own."
                raise CouncilError(
                    f"The diff is too large: no seat can read {change.path}.", remedy
                )
        lines = (line for each in self._triage.read for mark in "+-" for line in each.changed(mark))
        tokens = sum(len(without_embedded_data(x.text)) + 8 for x in lines) / CHARS_PER_TOKEN
        if (parts := int(tokens // max(1, self._context.budget.window)) + 1) > MAX_PARTS:
            raise _too_large(parts)


def space_left(context: CollectorContext, diff: Diff, added: list[Evidence]) -> Space:
    """Foresees what the layout will leave for found evidence, so that collectors can fit it."""
    window = _usable(context)
    if context.question is not None:  # its diff may yet be cut, so none of it counts as shown
        beside = min(_DIFF_BESIDE_A_QUESTION, window // 2, size_of(diff.at("plain")))
        left = max(window // 5, window - size_of(added) - beside)
        return Space(min(_SUPPORT_FOR_A_QUESTION, left), {})
    whole = diff.widest(window - _reserved(added, window))
    if whole is None:
        tokens = _support_for_a_part(window)
    else:
        tokens = min(_SUPPORT_FOR_A_CHANGE, window - size_of([*whole, *added]))
    shown = ((item.path, parse_numbered(item.text)) for item in whole or diff.at("tight"))
    numbers = {
        path: {x.number for x in lines if x.mark != "-"} for path, lines in shown if path and lines
    }
    return Space(tokens, numbers)


def for_question(
    context: CollectorContext, diff: Diff, added: list[Evidence], found: list[Evidence]
) -> Layout:
    layout, window = Layout(), _usable(context)
    layout.add(fit_fairly(added, window - min(window // 5, size_of([*found, *diff.at("plain")]))))
    room = min(_DIFF_BESIDE_A_QUESTION, (window - size_of(layout.items)) // 2)
    layout.add(fit_fairly(diff.widest(room) or diff.at("plain"), room))
    layout.add_support(found, min(_SUPPORT_FOR_A_QUESTION, window - size_of(layout.items)))
    return layout


def for_change(
    context: CollectorContext, diff: Diff, added: list[Evidence], found: list[Evidence]
) -> Layout:
    layout, window = Layout(), _usable(context)
    if (whole := diff.widest(window - _reserved(added, window))) is None:
        layout = _in_parts(context, diff, added, found)
    else:
        layout.items += whole
        layout.add(fit_fairly(added, window - size_of(layout.items)))
        layout.add_support(found, min(_SUPPORT_FOR_A_CHANGE, window - size_of(layout.items)))
    layout.omitted += diff.masked()
    return layout


def _in_parts(
    context: CollectorContext, diff: Diff, added: list[Evidence], found: list[Evidence]
) -> Layout:
    """Splits the diff across several calls. Each repeats the other items, so those are few."""
    shared, window = Layout(), _usable(context)
    shared.add(fit_fairly(added, window // 3))
    support = _support_for_a_part(window)
    shared.items += fit_in_order([diff.overview()], support).kept
    shared.add_support(found, support)
    items = diff.at("tight" if window < _SMALL_WINDOW else "plain")
    parts = into_parts(items, window - size_of(shared.items))
    if len(parts) > MAX_PARTS:
        raise _too_large(len(parts))
    read = parts[: context.budget.most_parts]
    unread = {item.title: item for part in parts[len(read) :] for item in part}
    kept = [
        item.model_copy(
            update={"part": number if len(read) > 1 else None, "cut": item.title in unread}
        )
        for number, part in enumerate(read, 1)
        for item in part
    ]
    cut = [unread.pop(title) for title in sorted({item.title for item in kept} & unread.keys())]
    layout = Layout()
    layout.add(Fitted(kept, cut, list(unread.values())), unread=True)
    return Layout(layout.items + shared.items, layout.omitted + shared.omitted)


def _reserved(added: list[Evidence], window: int) -> int:
    return min(size_of(added), window // 3)


def _support_for_a_part(window: int) -> int:
    return min(_SUPPORT_FOR_A_PART, window // 12)


def _usable(context: CollectorContext) -> int:
    """The window, less some room for the list of omissions."""
    return context.budget.window - min(800, context.budget.window // 16)


def _too_large(parts: int) -> CouncilError:
    return CouncilError(
        f"The diff is too large: the smallest seat would need at least {parts:,} parts to read it, "
        f"and the limit is {MAX_PARTS}.",
        "Review it in smaller steps with --base or --staged, or use seats with larger windows.",
    )
