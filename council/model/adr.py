"""A decision record that another tool or a person wrote."""

import re
from datetime import date as Date
from typing import Literal

from council.model.base import Model

Status = Literal[
    "proposed", "accepted", "contested", "rejected", "retired", "superseded", "unknown"
]


def adr_id(path: str, anchor: str) -> str:
    """A record's id is its path, since numbers and titles repeat."""
    return f"{path}#{anchor}" if anchor else path


def cited_number(reference: str) -> int | None:
    """The number in a reference such as "ADR-16", "adr 0016", "PEP 8" or "16"."""
    found = re.fullmatch(r"(?i)(?:adr|pep|kep|rfc)?[ #_-]*(\d{1,5})", reference.strip())
    return int(found[1]) if found else None


class Adr(Model):
    path: str
    anchor: str = ""  # names the record in a file that holds several
    lines: tuple[int, int] | None = None  # its first and last line in such a file
    label: str = ""  # its number as people cite it, such as ADR-16
    title: str
    status: Status
    status_text: str = ""  # the status as the file words it
    date: Date | None = None
    summary: str = ""  # the opening of its decision section
    paths: list[str] = []  # repository files and folders that it names
    superseded_by: str | None = None  # another ADR's id
    statuses_unused: bool = False  # its folder does without statuses, so it is in force
    withheld: bool = False  # `.councilignore` names it, so its words are left out

    @property
    def id(self) -> str:
        return adr_id(self.path, self.anchor)

    @property
    def number(self) -> int | None:
        return cited_number(self.label)

    def own_text(self, file_text: str) -> str:
        """The record's part of its file. The lines before it are blank, so numbers still hold."""
        if not self.lines:
            return file_text
        first, last = self.lines
        return "\n" * (first - 1) + "\n".join(file_text.split("\n")[first - 1 : last])
