"""The `Council` class, whose methods run the commands of the same names."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TypedDict, TypeVar, Unpack, get_args

from council.app.check import Checked, check
from council.app.deliberate.decide import decide
from council.app.deliberate.nudge import nudge
from council.app.deliberate.revisit import revisit
from council.app.due import DueReport, due
from council.app.log import rulings, timeline
from council.app.log.listing import list_decisions
from council.app.log.recording import Recorded
from council.app.log.why import Explanation, why
from council.app.requests import (
    DecideRequest,
    NudgeRequest,
    Observer,
    PanelRequest,
    RevisitRequest,
    SubjectRequest,
)
from council.app.workspace import Workspace
from council.model.adr import Status
from council.model.comparison import Comparison
from council.model.entry import Rating
from council.model.errors import CouncilError
from council.model.events import Emit, ignore
from council.model.seat import Seat
from council.model.state import Decision

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class DamagedRecordWarning(UserWarning):
    """A record could not be read, and is missing from a list."""


class PanelOptions(TypedDict, total=False):
    """Who deliberates, and how. Anything left out comes from the settings."""

    seats: Sequence[str | Seat]
    chair: str | Seat | None
    perspectives: Sequence[str]
    size: int | None
    quick: bool
    deep: bool
    research: bool
    fresh: bool
    commit: bool


@dataclass(frozen=True, repr=False)
class Result(Recorded):
    """The new entry, with shortcuts to its id, path, verdict and gate."""

    @classmethod
    def of(cls, recorded: Recorded) -> "Result":
        return cls(**vars(recorded))

    @property
    def id(self) -> str:
        """The decision's id, which every other method accepts."""
        return self.entry.meta.decision

    @property
    def path(self) -> str:
        """The entry's folder, from the repository's root."""
        return self.entry.path

    @property
    def verdict(self) -> str | None:
        """None for a ruling or an outcome."""
        return self.entry.synthesis.verdict if self.entry.synthesis else None

    @property
    def passed(self) -> bool:
        """Whether the gate passed. Only an approved change can pass it."""
        synthesis = self.entry.synthesis
        return bool(synthesis and synthesis.gate and synthesis.gate.passed)

    def __repr__(self) -> str:
        return f"Result(id={self.id!r}, kind={self.entry.meta.kind!r}, verdict={self.verdict!r})"


class Council:
    """Runs commands on one repository. Each call reads it afresh, so one object can be kept.

    Paths are counted from `folder`. `on_event` is told of a deliberation's progress. `confirm` is
    asked before the embedded model is downloaded (by default the answer is no) and, if it is
    given, before a run estimated above a million input tokens.
    """

    def __init__(
        self,
        folder: PathLike = ".",
        *,
        on_event: Emit = ignore,
        confirm: Callable[[str], bool] | None = None,
    ) -> None:
        self.folder = Path(folder).resolve()
        self.root = self._open().repo.root
        self._observer = Observer(on_event, confirm or (lambda question: False), bool(confirm))

    async def decide(
        self,
        question: str | None = None,
        *,
        options: Sequence[str] = (),
        base: str | None = None,
        staged: bool = False,
        no_diff: bool = False,
        files: Sequence[PathLike] = (),
        notes: Sequence[str] = (),
        context: str = "",
        supersedes: Sequence[str] = (),
        review_by: date | None = None,
        **panel: Unpack[PanelOptions],
    ) -> Result:
        """Deliberate and commit the record. Without a question: should this change merge?"""
        added = (_paths(files), _many(notes), context)
        request = DecideRequest(
            SubjectRequest(question, base, staged, no_diff, *added),
            _panel(panel),
            options=_many(options),
            supersedes=_many(supersedes),
            review_by=review_by,
        )
        return Result.of(await decide(self._open(), request, self._observer))

    async def revisit(
        self,
        id: str,
        *,
        files: Sequence[PathLike] = (),
        notes: Sequence[str] = (),
        context: str = "",
        review_by: date | None = None,
        **panel: Unpack[PanelOptions],
    ) -> Result:
        """Deliberate again on today's code. The result's `comparison` is then against now."""
        request = RevisitRequest(id, _panel(panel), _paths(files), _many(notes), context, review_by)
        return Result.of(await revisit(self._open(), request, self._observer))

    async def nudge(
        self, id: str, correction: str, *, only: Sequence[str] = (), **panel: Unpack[PanelOptions]
    ) -> Result:
        """Correct an assumption. `only` names the members to ask again; by default, all."""
        request = NudgeRequest(id, correction, _many(only), _panel(panel))
        return Result.of(await nudge(self._open(), request, self._observer))

    def outcome(self, id: str, rating: Rating, text: str = "", *, commit: bool = True) -> Result:
        """Record what happened."""
        if rating not in get_args(Rating):
            raise CouncilError(f"`{rating}` is not a rating.", "Use good, mixed or bad.")
        return Result.of(rulings.outcome(self._open(), id, rating, text, commit))

    def accept(
        self, id: str, why: str = "", *, review_by: date | None = None, commit: bool = True
    ) -> Result:
        """Accept a decision. With a reason, also settle what it is due for."""
        return Result.of(rulings.rule(self._open(), "accept", id, why, review_by, commit))

    def reject(self, id: str, why: str = "", *, commit: bool = True) -> Result:
        return Result.of(rulings.rule(self._open(), "reject", id, why, commit=commit))

    def retire(self, id: str, why: str = "", *, commit: bool = True) -> Result:
        return Result.of(rulings.rule(self._open(), "retire", id, why, commit=commit))

    def record(
        self,
        title: str,
        why: str = "",
        *,
        paths: Sequence[PathLike] = (),
        assumptions: Sequence[str] = (),
        tripwires: Sequence[str] = (),
        supersedes: Sequence[str] = (),
        review_by: date | None = None,
        commit: bool = True,
    ) -> Result:
        """Record a decision made without a panel."""
        lists = (_paths(paths), (), _many(assumptions), _many(tripwires), _many(supersedes))
        return Result.of(rulings.record(self._open(), title, why, *lists, review_by, commit))

    def decisions(
        self,
        query: str = "",
        *,
        statuses: Sequence[Status] = (),
        path: PathLike | None = None,
        since: date | None = None,
        until: date | None = None,
    ) -> list[Decision]:
        """`council list`: newest first, existing ADRs included."""
        about = None if path is None else os.fspath(path)
        listing = list_decisions(self._open(), query, _many(statuses), about, since, until)
        for each in listing.damage:
            text = each.notice
            warnings.warn(text, DamagedRecordWarning, stacklevel=2)
        return listing.decisions

    def show(self, id: str) -> timeline.Timeline:
        """A decision with all of its entries, opinions and reviews."""
        return timeline.show(self._open(), id)

    def diff(self, id: str, then: str | None = None, now: str | None = None) -> Comparison:
        """Two of a decision's verdicts compared; by default, the last two."""
        return timeline.diff(self._open(), id, then, now)

    def why(self, place: PathLike) -> Explanation:
        """The decisions behind a file, a folder or `PATH:LINE`."""
        return why(self._open(), os.fspath(place))

    def check(self, *, base: str | None = None, staged: bool = False) -> Checked:
        """What history and standing decisions say about the current change."""
        return check(self._open(), SubjectRequest(base=base, staged=staged))

    def due(self, *, owner: str | None = None) -> DueReport:
        """The decisions that need another look; with `owner`, only that CODEOWNERS owner's."""
        return due(self._open(), owner=owner)

    def _open(self) -> Workspace:
        return Workspace.open(self.folder)


def _panel(options: PanelOptions) -> PanelRequest:
    if unknown := options.keys() - PanelOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    options["seats"] = _many(options.get("seats", ()))
    options["perspectives"] = _many(options.get("perspectives", ()))
    for seat in filter(None, [*options["seats"], options.get("chair")]):
        if not isinstance(seat, str) and not (isinstance(seat, Seat) and hasattr(seat, "traits")):
            raise TypeError(f"{seat!r} is neither a name nor an instance of Seat with `traits`")
    return PanelRequest(**options)


def _many(values: Iterable[T]) -> list[T]:
    """Copies a list argument. It refuses a string, which a type checker would let through."""
    if isinstance(values, str):
        raise TypeError(f"expected a list, as in [{values!r}], not a string")
    return list(values)


def _paths(paths: Sequence[PathLike]) -> list[str]:
    return [os.fspath(path) for path in _many(paths)]
