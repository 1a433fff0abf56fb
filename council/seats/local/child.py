"""Runs a job in a process of its own.

Native code that loads a model or moves gigabytes cannot be interrupted or kept quiet from inside
a process, and may crash it. The child reads its arguments on stdin, reports JSON lines on stdout,
and ends when stdin closes, so it cannot outlive a council that was killed.
"""

import asyncio
import json
import os
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from subprocess import PIPE
from typing import IO, Any

from council.model.text import clip
from council.seats.provider import Environ

Message = dict[str, Any]
Report = Callable[[Message], None]
Reports = AsyncIterator[Message]


class ChildFailed(Exception):
    """The job ended badly. The text is the cause, as far as it is known."""


async def _reports(process: asyncio.subprocess.Process, log: IO[bytes]) -> Reports:
    assert process.stdout
    async for line in process.stdout:
        yield json.loads(line)
    if code := await process.wait():
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines()
        cause = f"it was ended by signal {-code}" if code < 0 or not lines else lines[-1]
        raise ChildFailed(clip(cause, 300).rstrip("."))


@asynccontextmanager
async def spawn(module: str, arguments: Message, environ: Environ) -> AsyncIterator[Reports]:
    """Call a module's `main(report, **arguments)` in a child process, and yield its reports."""
    with tempfile.TemporaryFile() as log:
        # -P keeps the working folder, which is someone's repository, off the import path.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__, module),
            stdin=PIPE,
            stdout=PIPE,
            stderr=log,
            env=environ,
            start_new_session=True,
        )
        try:
            assert process.stdin
            process.stdin.write(json.dumps(arguments).encode() + b"\n")
            yield _reports(process, log)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def _run_job(module: str) -> None:
    arguments = json.loads(sys.stdin.readline())
    reports = os.dup(1)
    os.dup2(2, 1)  # whatever libraries print goes to the log

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    def report(message: Message) -> None:
        os.write(reports, json.dumps(message).encode() + b"\n")

    threading.Thread(target=end_with_parent, daemon=True).start()
    import_module(module).main(report, **arguments)


if __name__ == "__main__":
    _run_job(sys.argv[1])
