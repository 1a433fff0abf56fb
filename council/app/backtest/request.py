"""What a front end asks of a backtest."""

from dataclasses import dataclass, field

from council.app.requests import PanelRequest


@dataclass(frozen=True)
class BacktestRequest:
    panel: PanelRequest = field(default_factory=PanelRequest)
    cases: int | None = None  # None takes 20 changes, or every question
    max_lines: int = 400
    history: bool = True  # False leaves past commits and decisions out of the evidence
    minutes: float | None = None  # no case starts after this long
    report_only: bool = False  # score what earlier runs finished, and call no model
    compare: bool = False  # also put each change to the panel as a bare diff
