"""Runs one agent: the prompt in, lines out, and nothing left running afterwards.

Its streams are files, not pipes. Gemini CLI exits without draining a full pipe, which loses the
reply, and a pipe stays open for as long as any stray child holds it.
"""

import asyncio
import json
import os
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.seats.agents.adapter import AgentAdapter, AgentCall
from council.seats.agents.cleanup_process import end_processes
from council.seats.agents.scratch import DETACHED
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.failures import too_long
from council.seats.provider import INSIDE_A_SEAT

_MAX_OUTPUT_BYTES = 128_000_000  # events repeat the prompt and every file that was read
_MAX_EVENT_BYTES = 32_000_000  # one event can repeat the whole conversation
_MAX_PLAIN_BYTES = 10 * MAX_REPLY_CHARS  # so can one document
_CHUNK = 1 << 20
_STDERR_KEPT = 16_000
_POLL = 0.02
_EXIT_WAIT = 1.0  # seconds that an agent may take to exit after its closing event


@dataclass(frozen=True)
class Exit:
    code: int | None  # None if it had finished its reply, but had to be stopped
    stderr: str
    plain: str  # the output that was not a JSON event


async def run(
    call: AgentCall, command: Sequence[str], stdin: str, env: Mapping[str, str], into: Transcript
) -> Exit:
    """Run an agent to its end, reading its output into a transcript."""
    cwd = call.code if call.agent.starts_in_snapshot else call.work_dir
    env = {**env, INSIDE_A_SEAT: call.mark}
    streams = call.work_dir.parent / call.mark
    streams.mkdir()
    given, out, err = streams / "in", streams / "out", streams / "err"
    given.write_bytes(stdin.encode(errors="replace"))
    with given.open("rb") as source, out.open("ab") as output, err.open("ab") as errors:
        process = subprocess.Popen(
            command, stdin=source, stdout=output, stderr=errors, cwd=cwd, env=env, **DETACHED
        )
    try:
        with out.open("rb") as output, err.open("rb") as errors:
            return await _follow(process, output, errors, _OutputReader(call.agent, into))
    finally:
        # Shielded, so that a second cancellation cannot cut the clean-up short.
        await asyncio.shield(asyncio.to_thread(_end, process, call.mark))


async def _follow(
    process: subprocess.Popen[bytes], output: IO[bytes], errors: IO[bytes], reader: "_OutputReader"
) -> Exit:
    recent, leave_by = "", None
    while True:
        code = process.poll()  # before reading, or its last lines could be missed
        if sum(os.fstat(each.fileno()).st_size for each in (output, errors)) > _MAX_OUTPUT_BYTES:
            raise SeatError("reply", f"Its output passed {_MAX_OUTPUT_BYTES // 10**6} MB.")
        reader.output(data := output.read(_CHUNK))
        if error_bytes := errors.read()[-_STDERR_KEPT:]:
            recent = (recent + error_bytes.decode(errors="replace"))[-_STDERR_KEPT:]
            reader.errors(recent)
        if reader.transcript.finished:
            leave_by = leave_by or time.monotonic() + _EXIT_WAIT
        behind = len(data) == _CHUNK
        if not behind and (code is not None or (leave_by and time.monotonic() > leave_by)):
            reader.output(b"\n")
            return Exit(code, recent, reader.plain)
        await asyncio.sleep(0 if behind else _POLL)


def _end(process: subprocess.Popen[bytes], mark: str) -> None:
    end_processes(INSIDE_A_SEAT, mark, process.pid)
    process.kill()
    process.wait()


class _OutputReader:
    """Takes an agent's output as it comes, and may raise to stop the agent."""

    def __init__(self, adapter: AgentAdapter, transcript: Transcript) -> None:
        self._adapter = adapter
        self.transcript = transcript
        self._unfinished = bytearray()
        self._plain = bytearray()

    @property
    def plain(self) -> str:
        return self._plain.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()

    def output(self, data: bytes) -> None:
        if not self._adapter.read:
            self._plain += data
            if data.strip():
                self.transcript.progress(len(data))
        else:
            self._unfinished += data
            if b"\n" in data:
                *lines, self._unfinished = self._unfinished.split(b"\n")
                for line in lines:
                    self._line(line)
        if len(self._unfinished) > _MAX_EVENT_BYTES or len(self._plain) > _MAX_PLAIN_BYTES:
            raise too_long()

    def errors(self, recent: str) -> None:
        pattern = self._adapter.hopeless_retry
        if pattern and (sign := re.search(pattern, recent)):
            self.transcript.close(AgentFailure(sign[0]))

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
            self._adapter.read(event, self.transcript)
        except (AttributeError, LookupError, TypeError, ValueError):
            cause = "It printed an event in a form that council does not know."
            raise SeatError("error", cause, "Upgrade the agent and council.") from None
