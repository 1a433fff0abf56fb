"""Runs one agent: the prompt in, lines out, and nothing left running afterwards.

Its streams are files, not pipes. Gemini CLI exits without draining a full pipe, which loses the
reply, and a pipe stays open for as long as any stray child holds it.
"""

import asyncio
import math
import os
import re
import time
from collections.abc import Mapping, Sequence
from subprocess import Popen
from typing import IO

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.seats.agents.adapter import AgentCall
from council.seats.agents.cleanup_process import end_processes
from council.seats.agents.scratch import DETACHED
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.failures import parse_json, too_long
from council.seats.provider import INSIDE_A_SEAT

_MAX_OUTPUT_BYTES = 128_000_000  # events repeat the prompt and every file that was read
_MAX_EVENT_BYTES = 32_000_000  # one event can repeat the whole conversation
_MAX_PLAIN_BYTES = 10 * MAX_REPLY_CHARS  # so can one document
_CHUNK = 1 << 20
_STDERR_KEPT = 16_000
_POLL = 0.02
_EXIT_WAIT = 1.0  # seconds that an agent may take to exit after its closing event


class AgentProcess:
    """One run of an agent. Its output is read into the transcript as it comes."""

    def __init__(self, call: AgentCall, transcript: Transcript) -> None:
        self.code: int | None = None  # stays None if it finished its reply, but had to be stopped
        self.stderr = ""  # only the end of it
        self._call = call
        self._transcript = transcript
        self._unfinished = bytearray()
        self._plain = bytearray()

    @property
    def plain(self) -> str:
        """The output that was not a JSON event."""
        return self._plain.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()

    async def run(self, command: Sequence[str], stdin: str, env: Mapping[str, str]) -> None:
        call = self._call
        cwd = call.code if call.agent.starts_in_snapshot else call.work_dir
        env = {**env, INSIDE_A_SEAT: call.mark}
        streams = call.work_dir.parent / call.mark
        streams.mkdir()
        given, out, err = streams / "in", streams / "out", streams / "err"
        given.write_bytes(stdin.encode(errors="replace"))
        with given.open("rb") as source, out.open("ab") as output, err.open("ab") as errors:
            process = Popen(
                command, stdin=source, stdout=output, stderr=errors, cwd=cwd, env=env, **DETACHED
            )
        try:
            with out.open("rb") as output, err.open("rb") as errors:
                await self._follow(process, output, errors)
        finally:
            # Shielded, so that a second cancellation cannot cut the clean-up short.
            await asyncio.shield(asyncio.to_thread(_end, process, call.mark))

    async def _follow(self, process: Popen[bytes], out: IO[bytes], err: IO[bytes]) -> None:
        leave_by = math.inf
        while True:
            self.code = process.poll()  # before reading, or its last lines could be missed
            if sum(os.fstat(each.fileno()).st_size for each in (out, err)) > _MAX_OUTPUT_BYTES:
                raise SeatError("reply", f"Its output passed {_MAX_OUTPUT_BYTES // 10**6} MB.")
            self._read_output(data := out.read(_CHUNK))
            if error_bytes := err.read()[-_STDERR_KEPT:]:
                self._read_errors(error_bytes)
            if self._transcript.finished:
                leave_by = min(leave_by, time.monotonic() + _EXIT_WAIT)
            behind = len(data) == _CHUNK
            if not behind and (self.code is not None or time.monotonic() > leave_by):
                self._read_output(b"\n")
                return
            await asyncio.sleep(0 if behind else _POLL)

    def _read_output(self, data: bytes) -> None:
        if not self._call.agent.read:
            self._plain += data
            if data.strip():
                self._transcript.progress(len(data))
        else:
            self._unfinished += data
            if b"\n" in data:
                *lines, self._unfinished = self._unfinished.split(b"\n")
                for line in lines:
                    self._read_line(line)
        if len(self._unfinished) > _MAX_EVENT_BYTES or len(self._plain) > _MAX_PLAIN_BYTES:
            raise too_long()

    def _read_errors(self, data: bytes) -> None:
        self.stderr = (self.stderr + data.decode(errors="replace"))[-_STDERR_KEPT:]
        pattern = self._call.agent.hopeless_retry
        if pattern and (sign := re.search(pattern, self.stderr)):
            self._transcript.close(AgentFailure(sign[0]))

    def _read_line(self, line: bytearray) -> None:
        assert self._call.agent.read
        event = parse_json(line.decode(errors="replace")) if line.startswith(b"{") else None
        if event is None:
            self._plain += line + b"\n"
            return
        try:
            self._call.agent.read(event, self._transcript)
        except (AttributeError, LookupError, TypeError, ValueError):
            cause = "It printed an event in a form that council does not know."
            raise SeatError("error", cause, "Upgrade the agent and council.") from None


def _end(process: Popen[bytes], mark: str) -> None:
    end_processes(INSIDE_A_SEAT, mark, process.pid)
    process.kill()
    process.wait()
