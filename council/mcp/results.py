"""What each tool gives back. A field that is left at its default is not sent."""

from typing import Literal

from pydantic import Field

from council.model.base import Model


class FindingResult(Model):
    id: str = Field(default="", description="The same in every verdict of the decision.")
    severity: str
    status: str
    holds_gate: bool = Field(default=False, description="A blocker that nobody has refuted.")
    title: str
    place: str = ""
    detail: str = ""
    earlier: str = Field(
        default="", description="If an earlier verdict had it, the panel's ruling."
    )
    notes: list[str] = []


class Verdict(Model):
    verdict: str
    confidence: str
    vote: str = ""
    hindsight: str = Field(default="", description="On a revisit, whether the decision was right.")
    recommendation: str = ""
    findings: list[FindingResult] = []
    findings_left_out: int = Field(default=0, description="Refuted, or beyond the limit.")
    dissent: list[str] = []
    risks: list[str] = []
    assumptions: list[str] = []
    next_step: str = ""


class Deliberated(Model):
    state: Literal["done", "running"] = Field(
        description="If running, call again with the same arguments; that costs nothing more."
    )
    warnings: list[str] = Field(default=[], description="Tell the user these first.")
    progress: list[str] = []
    id: str = ""
    title: str = ""
    panel: Verdict | None = None
    gate_passed: bool | None = Field(
        default=None, description="Whether the panel cleared the change."
    )
    ruling: str = Field(
        default="", description="On the earlier verdict: upheld, amended or reversed."
    )
    changes: list[str] = Field(default=[], description="What moved since the earlier verdict.")
    facts: list[str] = Field(default=[], description="From git, not from a model.")
    reused: bool = Field(
        default=False, description="The input was unchanged, so no model was called."
    )
    cost_usd: float | None = None
    record: str = Field(default="", description="The file that holds the whole of it.")
    commit: str = ""


class OutcomeRecorded(Model):
    id: str
    rating: str
    predicted: str = ""
    record: str
    commit: str = ""
    warnings: list[str] = []


class Summary(Model):
    id: str
    title: str
    status: str
    alerts: list[str] = Field(default=[], description="Reverted, turned out badly, or due.")
    date: str = ""
    verdict: str = ""
    superseded_by: str = ""


class PagedResult(Model):
    total: int = Field(description="How many there are, sent or not.")
    warnings: list[str] = []


class Listed(PagedResult):
    decisions: list[Summary]


class Related(Summary):
    relation: str
    decided: str = ""
    record: str


class Explained(PagedResult):
    decisions: list[Related] = Field(description="Those that stand come first.")
    line_written_by: str = ""
    line_history: list[str] = Field(default=[], description="Given if no decision bears on it.")


class Overdue(Summary):
    reasons: list[str]
    next_command: str


class DueListed(PagedResult):
    decisions: list[Overdue] = Field(description="Most urgent first.")


class FactResult(Model):
    kind: str
    text: str
    decision: str = ""


class CheckResult(PagedResult):
    passed: bool = Field(description="False if the change trips a standing decision's tripwire.")
    change: str
    findings: list[FactResult] = Field(description="Gravest first.")


class Shown(Summary):
    why_status: str = ""
    question: str = ""
    paths: list[str] = []
    latest: Verdict | None = None
    text: str = Field(default="", description="An existing ADR's own words.")
    timeline: list[str] = []
    record: str
    uri: str = Field(description="The resource that holds every entry in full.")
    warnings: list[str] = []
