"""Turns an agent's output into a transcript."""

import json
import re

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.seats.agents.adapter import AgentAdapter
from council.seats.agents.transcript import AgentFailure, Transcript, too_long

_MAX_EVENT_BYTES = 32_000_000  # one event can repeat the whole conversation
_MAX_PLAIN_BYTES = 10 * MAX_REPLY_CHARS  # so can one document


class OutputReader:
    """Takes an agent's output as it comes, and may raise to stop the agent."""

    def __init__(self, adapter: AgentAdapter, transcript: Transcript) -> None:
        self._adapter = adapter
        self._transcript = transcript
        self._unfinished = bytearray()
        self._plain = bytearray()

    @property
    def finished(self) -> bool:
        return self._transcript.finished

    @property
    def plain(self) -> str:
        """The output that was not a JSON event."""
        return self._plain.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()

    def output(self, data: bytes) -> None:
        if not self._adapter.read:
            self._plain += data
            if data.strip():
                self._transcript.progress(len(data))
        else:
            self._unfinished += data
            if b"\n" in data:
                *lines, self._unfinished = self._unfinished.split(b"\n")
                for line in lines:
                    self._line(line)
        if len(self._unfinished) > _MAX_EVENT_BYTES or len(self._plain) > _MAX_PLAIN_BYTES:
            raise too_long()

    def errors(self, recent: str) -> None:
        if self._adapter.hopeless_retry and (
            sign := re.search(self._adapter.hopeless_retry, recent)
        ):
            self._transcript.close(AgentFailure(sign[0]))

    def _line(self, line: bytearray) -> None:
        assert self._adapter.read
        try:
            event = json.loads(line.decode(errors="replace")) if line.startswith(b"{") else None
        except (ValueError, RecursionError):
            event = None
        if event is None:
            self._plain += line + b"\n"
            return
        try:
            self._adapter.read(event, self._transcript)
        except (AttributeError, LookupError, TypeError, ValueError):
            cause = "It printed an event in a form that council does not know."
            raise SeatError("error", cause, "Upgrade the agent and council.") from None
