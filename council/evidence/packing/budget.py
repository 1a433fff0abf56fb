"""Fits redacted items to a number of tokens, marking every cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from council.model.evidence import GUTTER, Evidence, Omission
from council.model.text import CHARS_PER_TOKEN, estimate_tokens

_TAG_TOKENS = 26  # the prompt's wrapping of an item, less its title and path
_MARK_TOKENS = 30
_SMALLEST_EXCERPT = 120


@dataclass
class Fitted:
    kept: list[Evidence] = field(default_factory=list)
    cut: list[Evidence] = field(default_factory=list)
    dropped: list[Evidence] = field(default_factory=list)

    def omissions(self, unread: bool = False) -> list[Omission]:
        return [
            Omission(
                what=item.path or item.title,
                reason=f"{fate} to fit the window",
                unread="diff" if unread else None,
            )
            for fate, items in (("cut", self.cut), ("left out", self.dropped))
            for item in items
        ]


def size_of(items: Iterable[Evidence]) -> int:
    return sum(estimate_tokens(item.text) + _wrapping(item) for item in items)


def fit_in_order(items: list[Evidence], room: int) -> Fitted:
    """Earlier items have priority. One that is too long is cut, if enough of it would be left."""
    fitted = Fitted()
    for item in items:
        room -= _admit(item, room, fitted)
    return fitted


def fit_fairly(items: list[Evidence], room: int) -> Fitted:
    """Short items stay whole and long ones share the rest, so that none crowds out another."""
    sizes, left, share = sorted(size_of([item]) for item in items), room, room
    for done, size in enumerate(sizes):
        if size > (share := left // (len(sizes) - done)):
            break
        left -= size
    else:
        return Fitted(list(items))
    fitted = Fitted()
    for item in items:
        room -= _admit(item, min(room, max(share, 2 * _SMALLEST_EXCERPT)), fitted)
    return fitted


def into_parts(items: list[Evidence], room: int) -> list[list[Evidence]]:
    """Splits items, in order, into parts that each fit the room. Nothing is left out."""
    parts: list[list[Evidence]] = [[]]
    left = room
    for item in items:
        size, pieces = size_of([item]), [item]
        if size > room or (left < size and left > room // 3):
            pieces = _pieces(item, left if left >= 2 * _SMALLEST_EXCERPT else room, room)
        for piece in pieces:
            if (size := size_of([piece])) > left and parts[-1]:
                parts.append([])
                left = room
            parts[-1].append(piece)
            left -= size
    return parts


def _admit(item: Evidence, room: int, fitted: Fitted) -> int:
    if size_of([item]) > room:
        if room - _wrapping(item) < _SMALLEST_EXCERPT:
            fitted.dropped.append(item)
            return 0
        fitted.cut.append(item)
        text = _shortened(item, _bytes_in(room, item))
        item = item.model_copy(update={"text": text, "cut": True})
    fitted.kept.append(item)
    return size_of([item])


def _shortened(item: Evidence, size: int) -> str:
    if item.kind == "context":  # often a conversation, whose newest part matters most
        content = item.text.encode()
        start, end = (
            x.decode(errors="ignore") for x in (content[: size // 3], content[-size * 2 // 3 :])
        )
        return f"{start}\n[cut by council to fit: the middle exists and is not shown]\n{end}"
    start = next(_chunks(item.text, size, size))
    if lines := item.text.count("\n", len(start)):
        return f"{start}\n[cut by council to fit: {lines} more lines exist and are not shown]"
    return f"{start}\n[cut by council to fit: the rest of this line exists and is not shown]"


def _pieces(item: Evidence, first_room: int, room: int) -> list[Evidence]:
    chunks = list(_chunks(item.text, _bytes_in(first_room, item), _bytes_in(room, item)))
    marks = "[cut by council: this is piece {} of {} of this file's diff]"
    return [
        item.model_copy(update={"text": f"{chunk}\n{marks.format(number, len(chunks))}"})
        for number, chunk in enumerate(chunks, 1)
    ]


def _chunks(text: str, first_size: int, size: int) -> Iterator[str]:
    """Splits between lines. A line that is too long is broken, and its rest keeps its number."""
    content, start, limit, gutter = text.encode(), 0, first_size, ""
    while len(content) - start > limit:
        end = content.rfind(b"\n", start + 1, start + limit)
        if broken := end < 0:
            end = start + limit
            while content[end] & 0xC0 == 0x80:  # inside a character
                end -= 1
        chunk = gutter + content[start:end].decode()
        yield chunk
        gutter = found[0] if broken and (found := re.match(GUTTER, chunk)) else ""
        start, limit = end + (not broken), size
    yield gutter + content[start:].decode()


def _bytes_in(room: int, item: Evidence) -> int:
    return max(200, int((room - _wrapping(item) - _MARK_TOKENS) * CHARS_PER_TOKEN))


def _wrapping(item: Evidence) -> int:
    return _TAG_TOKENS + estimate_tokens(f"{item.title}{item.path or ''}")
