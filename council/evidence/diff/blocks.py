"""Compares two versions of a file, and cuts the diff into stretches."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from council.model.evidence import Line, LineSpan, spans_of
from council.repo.diff import PlacedLine

_CONTEXT = 5


def diff_blocks(old: list[Line], new: list[Line], spans: Sequence[LineSpan]) -> list[list[Line]]:
    """The stretches of the diff at these lines of the new file, or else around every edit."""
    placed = list(_merged(old, new))
    if not spans:
        edited = {place for place, line in placed if line.mark != "|"}
        spans = spans_of([n for at in edited for n in range(at - _CONTEXT, at + _CONTEXT + 1)])
    block_at = {
        place: index
        for index, (first, last) in enumerate(spans)
        for place in range(max(first, 1), min(last, len(new) + 1) + 1)
    }
    blocks: dict[int, list[Line]] = {}
    for place, line in placed:
        # Lines that were removed from just below a stretch belong to it.
        index = block_at.get(place, block_at.get(place - 1) if line.mark == "-" else None)
        if index is not None:
            blocks.setdefault(index, []).append(line)
    return list(blocks.values())


def _merged(old: list[Line], new: list[Line]) -> Iterator[PlacedLine]:
    """Every line of both versions. Only the middle is compared, which is far quicker."""
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    yield from enumerate(new[:start], 1)
    was, now = old[start : len(old) - end], new[start : len(new) - end]
    matcher = SequenceMatcher(None, [x.text for x in was], [x.text for x in now])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        place, mark = start + new_start + 1, "|" if kind == "equal" else "+"
        if kind != "equal":
            yield from ((place, line._replace(mark="-")) for line in was[old_start:old_end])
        yield from enumerate((line._replace(mark=mark) for line in now[new_start:new_end]), place)
    yield from enumerate(new[len(new) - end :], len(new) - end + 1)


def _alike(old: list[Line], new: list[Line]) -> int:
    """How many lines the two start with in common."""
    same = (first.text == second.text for first, second in zip(old, new, strict=False))
    return sum(takewhile(bool, same))
