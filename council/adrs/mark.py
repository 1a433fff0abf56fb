"""The last line of an exported file, which names the decision it copies and shows edits."""

from dataclasses import dataclass
from urllib.parse import quote, unquote

from council.model.own_output import EXPORT_SEAL


@dataclass(frozen=True)
class Mark:
    decision: str
    checksum: str
    edited: bool


def with_mark(text: str, decision: str) -> str:
    name = quote(decision).replace("--", "-%2D")  # two dashes may not appear in a comment
    return EXPORT_SEAL.add(text, name)


def read_mark(text: str) -> Mark | None:
    found = EXPORT_SEAL.read(text)
    return Mark(unquote(found.label), found.checksum, found.edited) if found else None
