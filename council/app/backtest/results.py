"""What the panel made of one case, kept under the git directory so that a run can resume."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from council.app.panel.session import PanelResult
from council.model.base import Model, Stage
from council.model.opinion import Opinion
from council.model.seat import Call, total_usage
from council.model.synthesis import Synthesis
from council.repo import memo
from council.repo.repository import Repository

# The release that brought in this layout. Results were paid for, so it does not follow upgrades.
_LAYOUT = "0.1.0"


@dataclass(frozen=True)
class Expense:
    """Time and money spent. None means unknown."""

    seconds: float | None = None
    cost_usd: float | None = None


class CaseResult(Model):
    stances: dict[str, str]  # by seat; known even when the panel reached no verdict
    opinions: dict[str, Opinion] = {}
    synthesis: Synthesis | None = None
    calls: list[Call] = []
    seconds: float | None = None  # unknown where replies came from an interrupted run
    failure: str = ""  # why there is no verdict
    complete: bool = False  # it has a verdict and every opinion, so it is not run again

    @classmethod
    def of(cls, panel_result: PanelResult) -> "CaseResult":
        replies = panel_result.deliberation.replies
        return cls(
            stances={seat: opinion.stance for seat, opinion in replies.opinions.items()},
            opinions=replies.opinions,
            synthesis=panel_result.deliberation.synthesis,
            calls=replies.calls,
            seconds=None if any(call.resumed for call in replies.calls) else panel_result.seconds,
            complete=all(absence.stage != "opinion" for absence in replies.absences),
        )

    def of_opinions(self, seat: str | None = None) -> Expense:
        """The time and cost of one seat's opinion, or of all of them given side by side."""
        calls = [each for each in self._at("opinion") if seat in (None, each.seat)]
        waits = [_seconds(c for c in calls if c.seat == each.seat) for each in calls]
        return Expense(max(waits, default=None), _cost(calls))

    @property
    def before_chair(self) -> Expense:
        chairing = _seconds(self._at("synthesis"))
        seconds = None if self.seconds is None else max(0.0, self.seconds - chairing)
        return Expense(seconds, _cost(self._at("opinion", "review")))

    @property
    def in_all(self) -> Expense:
        return Expense(self.seconds, _cost(self.calls))

    def _at(self, *stages: Stage) -> list[Call]:
        return [call for call in self.calls if call.stage in stages]


def recall(repo: Repository, key: str) -> CaseResult | None:
    with suppress(ValueError):  # absent or damaged
        return CaseResult.model_validate(memo.recall(repo, f"backtest-{key}", _LAYOUT))
    return None


def keep(repo: Repository, key: str, result: CaseResult) -> bool:
    """Whether it could be stored."""
    return memo.remember(repo, f"backtest-{key}", result.model_dump(mode="json"), _LAYOUT)


def _seconds(calls: Iterable[Call]) -> float:
    return sum(call.seconds for call in calls)


def _cost(calls: list[Call]) -> float | None:
    return total_usage(calls).cost_usd if calls else None
