"""The live page: a deliberation's events, folded into a graph of who is doing what."""

import time
from dataclasses import dataclass, field

from council.model.events import CallUpdate, Convened, Event, FindingRaised, Remark, Transfer
from council.render.html.page_data import Project
from council.render.html.shell import fragment, standalone


@dataclass(frozen=True)
class Node:
    seat: str
    state: str  # waiting, working, done, failed or skipped
    seconds: float | None = None
    tokens: int = 0
    detail: str = ""
    kept: bool = False  # answered by an earlier run


@dataclass
class LiveGraph:
    convened: Convened | None = None
    transfer: Transfer | None = None
    remarks: list[str] = field(default_factory=list)
    findings: list[FindingRaised] = field(default_factory=list)
    failure: str = ""
    _calls: dict[tuple[str, str], tuple[CallUpdate, float]] = field(default_factory=dict)

    def take(self, event: Event) -> None:
        match event:
            case Convened():
                self.convened, self.transfer = event, None
            case Transfer():
                self.transfer = event
            case Remark():
                self.remarks.append(event.text)
            case FindingRaised():
                self.findings.append(event)
                self.findings.sort(key=lambda each: (not each.conflict, each.severity != "blocker"))
            case CallUpdate():
                self._calls[event.stage, event.seat] = (event, time.monotonic() - event.seconds)

    def column(self, stage: str) -> list[Node]:
        members = self.convened.members if self.convened else []
        return [self._node(stage, member.name) for member in members]

    @property
    def chairs(self) -> list[Node]:
        """Lists the chairs, of which there are several if one has failed."""
        return [self._node(stage, seat) for stage, seat in self._calls if stage == "synthesis"]

    def _node(self, stage: str, seat: str) -> Node:
        if (stage, seat) not in self._calls:
            over = self.failure or any(stage == "synthesis" for stage, _ in self._calls)
            return Node(seat, "skipped" if over else "waiting")
        call, began = self._calls[stage, seat]
        if call.state not in ("started", "streaming"):
            state = "failed" if call.state == "failed" else "done"
            return Node(
                seat, state, call.seconds, call.tokens, call.detail, call.state == "resumed"
            )
        if self.failure:
            return Node(seat, "failed", detail="Stopped.")
        return Node(seat, "working", time.monotonic() - began, call.tokens)


def graph_html(graph: LiveGraph) -> str:
    return fragment("graph.html", graph=graph)


def live_html(graph: LiveGraph, project: Project) -> str:
    assets = ("base.css live.css", "page.js live.js", "; connect-src 'self'")
    return standalone("live.html", *assets, graph=graph, project=project)
