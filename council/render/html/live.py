"""The live page: a deliberation's events, folded into a graph of who is doing what."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from council.model.events import CallUpdate, Convened, Event, FindingRaised, Remark, Transfer
from council.render.html.page_data import Project
from council.render.html.seat_names import short_names
from council.render.html.shell import fragment, standalone


class Node(NamedTuple):
    seat: str
    state: str  # waiting, working, paused, done, failed, stopped or skipped
    seconds: float | None = None
    tokens: int = 0
    detail: str = ""
    kept: bool = False  # answered by an earlier run
    retry_in: float = 0


@dataclass
class LiveGraph:
    convened: Convened | None = None
    transfer: Transfer | None = None
    remarks: list[str] = field(default_factory=list)
    findings: list[FindingRaised] = field(default_factory=list)
    failure: str = ""
    interrupted: bool = False  # the failure is only that the user stopped the run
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

    @property
    def missing_chair(self) -> Node:
        """What stands in the chair's place until one is asked."""
        return self._not_begun("Synthesis", over=False)

    def name(self, seat: str) -> str:
        return short_names(self.convened.members if self.convened else []).get(seat, seat)

    def _node(self, stage: str, seat: str) -> Node:
        opinion = self._calls.get(("opinion", seat))
        dropped = bool(stage == "review" and opinion and opinion[0].state == "failed")
        if (stage, seat) not in self._calls:
            chaired = any(stage == "synthesis" for stage, _ in self._calls)
            return self._not_begun(seat, over=dropped or chaired, stage=stage)
        call, began = self._calls[stage, seat]
        if call.state not in ("started", "streaming"):
            state = "failed" if call.state == "failed" else "done"
            return Node(
                seat, state, call.seconds, call.tokens, call.detail, call.state == "resumed"
            )
        if dropped or self.failure:
            return Node(seat, "stopped", detail="the seat was dropped" if dropped else "")
        seconds = time.monotonic() - began
        if call.retry_in:
            left = max(0.0, call.seconds + call.retry_in - seconds)
            return Node(seat, "paused", detail=call.detail, retry_in=left)
        return Node(seat, "working", seconds, call.tokens)

    def _not_begun(self, seat: str, over: bool, stage: str = "synthesis") -> Node:
        if self.convened and self.convened.mode == "quick" and stage != "opinion":
            return Node(seat, "skipped", detail="a quick run")
        return Node(seat, "skipped" if over or self.failure else "waiting")


def graph_html(graph: LiveGraph) -> str:
    return fragment("graph.html", graph=graph)


def live_html(graph: LiveGraph, project: Project, pages: Path) -> str:
    """`pages` is the folder in which the record's page will be saved."""
    policy = "; connect-src 'self'; worker-src 'self'"
    context = {"graph": graph, "project": project, "pages": pages}
    return standalone("live.html", "base.css live.css", "page.js live.js", context, policy)


def with_saved_notice(record: str, file: Path) -> str:
    """The record's page, opening with where it is saved, since its address is about to close."""
    start = '<main id="main">'
    return record.replace(start, start + fragment("saved.html", file=file), 1)


def ended_worker(project: Project, pages: Path) -> str:
    """A service worker that says where the saved page is, once the server no longer answers."""
    context = {"project": project, "pages": pages}
    page = standalone("ended.html", "base.css live.css", "page.js", context)
    return fragment("ended.js", page=json.dumps(page))
