"""What the parser finds in one record's text."""

from datetime import date as Date

from council.model.adr import Status
from council.model.base import Model


class Reading(Model):
    """What one record says, before its paths and references are resolved."""

    title: str = ""
    titled_template: bool = False
    status: Status = "unknown"
    status_text: str = ""
    date: Date | None = None
    summary: str = ""
    decides: bool = False  # it has a decision section
    mentions: list[str] = []  # whatever looks like a path
    successors: list[str] = []  # references to other records, as written
    predecessors: list[str] = []
    includes: list[str] = []  # the files that it includes, if it has no text of its own
    # For one record of a file that holds several:
    number: int | None = None
    anchor: str = ""
    lines: tuple[int, int] | None = None
    exported_from: str | None = None
    edited_since_export: bool = False
