"""Reads a Jupyter notebook as its cells, each line under its number in the file."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from council.model.evidence import Line
from council.model.text import count

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def notebook_lines(text: str) -> list[Line] | None:
    """The kernel and the cells' source, with a mark for outputs; None if this is no notebook."""
    try:
        return list(_lines(json.loads(_with_line_numbers(text), object_pairs_hook=_plain_keys)))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _with_line_numbers(text: str) -> str:
    """Puts its line's number at the start of every string, since the parser keeps no places."""
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    return _STRING.sub(lambda x: f'"{bisect_right(starts, x.start())} {x[0][1:]}', text)


def _plain_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {_split(key)[1]: value for key, value in pairs}


def _split(string: str) -> tuple[int, str]:
    number, _, text = string.partition(" ")
    # JSON can spell half of a surrogate pair, which no encoder accepts.
    return int(number), text.encode(errors="backslashreplace").decode()


def _lines(notebook: dict[str, Any]) -> Iterator[Line]:
    for cell in notebook["cells"]:
        number, kind = _split(cell["cell_type"])
        tags = [_split(tag)[1] for tag in cell.get("metadata", {}).get("tags", [])]
        yield Line(number, "|", " ".join(["# %%", f"[{kind}]", *tags]))
        source = cell["source"]
        rows = _source_lines([source] if isinstance(source, str) else source)
        yield from rows
        for field, noun in (("outputs", "output"), ("attachments", "attachment")):
            if cell.get(field):
                mark = f"[left out by council: {count(len(cell[field]), noun)}]"
                yield Line(rows[-1].number + 1 if rows else number, "|", mark)
    if kernel := notebook.get("metadata", {}).get("kernelspec", {}).get("name"):
        number, name = _split(kernel)
        yield Line(number, "|", f"# kernel: {name}")


def _source_lines(strings: list[str]) -> list[Line]:
    """The strings are joined as Jupyter joins them: one may hold several lines, or part of one."""
    rows: list[tuple[int, list[str]]] = []
    ended = True
    for number, text in map(_split, strings):
        for piece in re.findall(r"[^\n]*\n|[^\n]+", text):
            if ended:
                rows.append((number, []))
            rows[-1][1].append(piece)
            ended = piece.endswith("\n")
    return [Line(number, "|", "".join(pieces).rstrip("\r\n")) for number, pieces in rows]
