"""Failures that council expects, each with the remedy a user can act on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `--help` loads this module, and must not load Pydantic
    from collections.abc import Sequence

    from council.model.seat import Absence, FailureKind, Usage


class CouncilError(Exception):
    """Wrong usage or set-up."""

    exit_code = 2

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(f"{message} {remedy}".strip())
        self.message = message
        self.remedy = remedy


class NoSeats(CouncilError):
    """No seat is configured, and none was found."""


class NoVerdict(CouncilError):
    """Too few seats answered, or none could chair."""

    exit_code = 3
    absences: "Sequence[Absence]" = ()


class SeatError(CouncilError):
    """One call to one seat failed. `raw` keeps a reply that could not be used."""

    usage: "Usage | None" = None  # a cut or refused reply is still billed

    def __init__(self, kind: "FailureKind", message: str, remedy: str = "", raw: str = "") -> None:
        super().__init__(message, remedy)
        self.kind = kind
        self.raw = raw
