"""A decision record that another tool or a person wrote."""

from datetime import date as Date
from typing import Literal

from council.model.base import Model

Status = Literal[
    "proposed", "accepted", "contested", "rejected", "retired", "superseded", "unknown"
]


class Adr(Model):
    path: str  # also its id, since numbers and titles repeat
    title: str
    status: Status
    status_text: str = ""  # the status as the file words it
    date: Date | None = None
    summary: str = ""  # the opening of its decision section
    paths: list[str] = []  # repository files and folders that it names
    superseded_by: str | None = None  # another ADR's path
    statuses_unused: bool = False  # its folder does without statuses, so it is in force
    withheld: bool = False  # `.councilignore` names it, so its words are left out
