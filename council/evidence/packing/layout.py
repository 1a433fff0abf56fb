"""Shares the window between the diff, what was added to it, and what was found."""

import re
from collections.abc import Iterator
from functools import cache

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.collectors.registry import COLLECTORS
from council.evidence.context import EvidenceContext
from council.evidence.diff.items import Breadth, describe, diff_item, one_line_items
from council.evidence.packing.budget import Fitted, fit_fairly, fit_in_order, into_parts, size_of
from council.evidence.packing.triage import Triage
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission, parse_numbered
from council.model.text import CHARS_PER_TOKEN, count
from council.privacy.secrets.paths import is_key_store
from council.privacy.secrets.spans import MASK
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
_MASKED = "redaction hid what a changed line does"
_MASKED_KEY_STORE = "its values are hidden as secrets, so keep other settings in another file"
# A substitution, a call, or an operator of the shell. A password may hold any one of these signs.
_EXECUTES = re.compile(r"[$<]\(|`.+`|\$\{?IFS|\w\(.*\)|[;|&]\s|\s[;|&<>]|\|(?:ba|z)?sh\b")


class Diff:
    """The diff's items at each breadth, redacted."""

    def __init__(self, context: EvidenceContext, triage: Triage) -> None:
        self._context, self._triage = context, triage
        self.at = cache(self._items)
        self._parsed = {each.change.path: each.new for each in context.parsed_changes}
        self.masked: dict[str, Omission] = {}  # where redaction hid what the change does

    def _items(self, breadth: Breadth) -> list[Evidence]:
        items = [
            self._item(change, index < _FILES_WITH_FUNCTIONS, breadth)
            for index, change in enumerate(self._triage.read)
        ]
        return [*items, *map(self._context.screen, one_line_items(self._triage.summarised))]

    def _item(self, change: FileChange, with_functions: bool, breadth: Breadth) -> Evidence:
        edited = with_functions and change.before and is_source(change.path)
        text = self._context.text(change.after) if edited and change.after else ""
        item = diff_item(change, text, breadth, self._parsed.get(change.path))
        redacted = self._context.screen(item)
        if hides_behaviour(change, item.text, redacted.text):
            reason = _MASKED_KEY_STORE if is_key_store(change.path) else _MASKED
            self.masked[change.path] = Omission(what=change.path, reason=reason, unread="diff")
        return redacted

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
            is_handwritten = is_source(change.path) and not generated_kind(change.path)
            if change.too_large and change.after and is_handwritten:
                cause = f"The diff is too large: no seat can read {change.path}."
                remedy = "Split the file, or review the rest in a change of its own."
                raise CouncilError(cause, remedy)
        lines = (line for each in self._triage.read for mark in "+-" for line in each.changed(mark))
        tokens = sum(len(without_embedded_data(x.text)) + 8 for x in lines) / CHARS_PER_TOKEN
        if (parts := int(tokens // max(1, self._context.budget.window)) + 1) > MAX_PARTS:
            raise _too_large(parts)


class Layout:
    """Places the diff and the `added` items, and then what the collectors find for the rest."""

    def __init__(self, context: CollectorContext, diff: Diff, added: list[Evidence]) -> None:
        self.items: list[Evidence] = []
        self.omitted: list[Omission] = []
        self._context, self._diff = context, diff
        window = context.budget.window
        self._window = window - min(800, window // 16)  # the list of omissions needs room too
        if context.question is not None:
            self._for_question(added)
            return
        whole = diff.widest(self._window - min(size_of(added), self._window // 3))
        if whole is None:
            self._in_parts(added)
        else:
            self.items += whole
            self._add(fit_fairly(added, self._left()))
            self._add_found(min(_SUPPORT_FOR_A_CHANGE, self._left()), whole)
        self.omitted += [diff.masked[path] for path in sorted(diff.masked)]

    def _for_question(self, added: list[Evidence]) -> None:
        self._add(fit_fairly(added, self._window - self._window // 5))
        room = min(_DIFF_BESIDE_A_QUESTION, self._left() // 2)
        self._add(fit_fairly(self._diff.widest(room) or self._diff.at("plain"), room))
        self._add_found(min(_SUPPORT_FOR_A_QUESTION, self._left()), [])

    def _in_parts(self, added: list[Evidence]) -> None:
        """Splits the diff across several calls. Each repeats the other items, so those are few."""
        self._add(fit_fairly(added, self._window // 3))
        support = min(_SUPPORT_FOR_A_PART, self._window // 12)
        self.items += fit_in_order([self._diff.overview()], support).kept
        self._add_found(support, self._diff.at("tight"))
        items = self._diff.at("tight" if self._window < _SMALL_WINDOW else "plain")
        if len(parts := into_parts(items, self._left())) > MAX_PARTS:
            raise _too_large(len(parts))
        read = parts[: self._context.budget.most_parts]
        unread = {item.title: item for part in parts[len(read) :] for item in part}
        kept = [
            item.model_copy(
                update={"part": number if len(read) > 1 else None, "cut": item.title in unread}
            )
            for number, part in enumerate(read, 1)
            for item in part
        ]
        cut = [unread.pop(title) for title in sorted({item.title for item in kept} & unread.keys())]
        self.items[:0] = kept
        self.omitted[:0] = Fitted(kept, cut, list(unread.values())).omissions(unread=True)

    def _add_found(self, room: int, diff: list[Evidence]) -> None:
        context, left_out = self._context, []
        context.room = room
        context.lines_in_diff = {
            item.path: {line.number for line in lines if line.mark != "-"}
            for item in diff
            if item.path and (lines := parse_numbered(item.text))
        }
        for collector in COLLECTORS:
            for found in collector(context):
                if isinstance(found, Omission):
                    left_out.append(found)
                else:
                    context.collected.setdefault(found.commit or found.path or found.title, found)
        fitted = fit_in_order(context.screen(list(context.collected.values())), room)
        self._add(Fitted(fitted.kept, fitted.cut))
        if fitted.dropped:  # one line, since the list of omissions takes room too
            kinds = ", ".join(dict.fromkeys(item.kind for item in fitted.dropped))
            what = f"{count(len(fitted.dropped), 'lesser item')} ({kinds})"
            self.omitted.append(Omission(what=what, reason="left out to keep the evidence short"))
        self.omitted += left_out

    def _add(self, fitted: Fitted) -> None:
        self.items += fitted.kept
        self.omitted += fitted.omissions()

    def _left(self) -> int:
        return self._window - size_of(self.items)


def _too_large(parts: int) -> CouncilError:
    return CouncilError(
        f"The diff is too large: the smallest seat would need at least {parts:,} parts to read it, "
        f"and the limit is {MAX_PARTS}.",
        "Review it in smaller steps with --base or --staged, or use seats with larger windows.",
    )


def hides_behaviour(change: FileChange, text: str, redacted: str) -> bool:
    """Whether redaction hid what a changed line does. Both texts are the numbered diff."""
    if text == redacted or change.after is None:
        return False
    every_value_hidden = is_key_store(change.path)
    for row, shown in zip(text.split("\n"), redacted.split("\n"), strict=False):
        if row == shown or not (lines := parse_numbered(row)) or lines[0].mark == "|":
            continue
        if any(map(_EXECUTES.search, _hidden_pieces(row, shown))):
            return True
        rest = "".join(line.text for line in parse_numbered(shown)).replace(MASK, "")
        wholly = not re.search(r"\w", rest.replace("\\n", ""))
        if lines[0].mark == "+" and (wholly or every_value_hidden):
            return True
        # Taking a key out is welcome; taking out a line of several words may change anything.
        if wholly and len(lines[0].text.split()) > 1:
            return True
    return False


def _hidden_pieces(row: str, shown: str) -> Iterator[str]:
    first, *rest = shown.split(MASK)
    row = row.removeprefix(first)
    if rest:
        row = row.removesuffix(rest.pop())
    for visible in filter(None, rest):
        piece, _, row = row.partition(visible)
        yield piece
    yield row
