"""The last line of an exported file, which names the decision it copies and shows edits."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from council.model.base import digest
from council.model.seal import Seal

_SEAL = Seal(
    "\n\n<!-- council export: {label} {checksum} -->\n",
    re.compile(r"(?m)^<!-- council export: (?P<label>\S+) (?P<checksum>[0-9a-f]{12}) -->[ \t\r]*$"),
    lambda text: digest(text.split())[:12],  # wrapping lines anew is not an edit
)


@dataclass(frozen=True)
class Mark:
    decision: str
    checksum: str
    edited: bool


def with_mark(text: str, decision: str) -> str:
    name = quote(decision).replace("--", "-%2D")  # two dashes may not appear in a comment
    return _SEAL.add(text, name)


def read_mark(text: str) -> Mark | None:
    found = _SEAL.read(text)
    return Mark(unquote(found.label), found.checksum, found.edited) if found else None
