"""Runs one agent: the prompt in, lines out, and nothing left running afterwards.

Its streams are files, not pipes. Gemini CLI exits without draining a full pipe, which loses the
reply, and a pipe stays open for as long as any stray child holds it.
"""

import asyncio
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from council.model.errors import SeatError
from council.seats.agents.cleanup_process import end_processes
from council.seats.agents.reader import OutputReader
from council.seats.agents.scratch import DETACHED
from council.seats.provider import INSIDE_A_SEAT

_MAX_OUTPUT_BYTES = 128_000_000  # events repeat the prompt and every file that was read
_CHUNK = 1 << 20
_STDERR_KEPT = 16_000
_POLL = 0.02
_EXIT_WAIT = 1.0  # seconds that an agent may take to exit after its closing event


@dataclass(frozen=True)
class Exit:
    code: int | None  # None if it had finished its reply, but had to be stopped
    stderr: str


async def run(
    command: Sequence[str],
    stdin: str,
    cwd: Path,
    env: Mapping[str, str],
    streams: Path,
    reader: OutputReader,
) -> Exit:
    """Run an agent to its end, passing its output to `reader`.

    `streams` is a new folder. `env` gives `INSIDE_A_SEAT` a value that no other call has.
    """
    streams.mkdir()
    given, out, err = streams / "in", streams / "out", streams / "err"
    given.write_bytes(stdin.encode(errors="replace"))
    with given.open("rb") as source, out.open("ab") as output, err.open("ab") as errors:
        process = subprocess.Popen(
            command, stdin=source, stdout=output, stderr=errors, cwd=cwd, env=env, **DETACHED
        )
    try:
        with out.open("rb") as output, err.open("rb") as errors:
            return await _follow(process, output, errors, reader)
    finally:
        # Shielded, so that a second cancellation cannot cut the clean-up short.
        await asyncio.shield(asyncio.to_thread(_end, process, env[INSIDE_A_SEAT]))


async def _follow(
    process: subprocess.Popen[bytes], output: IO[bytes], errors: IO[bytes], reader: OutputReader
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
        if reader.finished:
            leave_by = leave_by or time.monotonic() + _EXIT_WAIT
        behind = len(data) == _CHUNK
        if not behind and (code is not None or (leave_by and time.monotonic() > leave_by)):
            reader.output(b"\n")
            return Exit(code, recent)
        await asyncio.sleep(0 if behind else _POLL)


def _end(process: subprocess.Popen[bytes], mark: str) -> None:
    end_processes(INSIDE_A_SEAT, mark, process.pid)
    process.kill()
    process.wait()
