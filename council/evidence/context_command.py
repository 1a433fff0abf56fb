"""Runs the user's `context_command`, whose output is sent but not recorded."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

import psutil

from council.evidence.context import EvidenceContext
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission
from council.model.limits import MAX_ADDED_BYTES
from council.model.text_files import decode_text

TIMEOUT_SECONDS = 60
_NAME = "the context command's output"


def command_output(context: EvidenceContext) -> tuple[list[Evidence], list[Omission]]:
    """A command that fails is listed as an omission: the rest of the evidence still holds."""
    if not (command := context.request.attachments.context_command):
        return [], []
    try:
        text = decode_text(_run(context, command), "it", MAX_ADDED_BYTES)
    except CouncilError as error:
        return [], [Omission(what=_NAME, reason=error.message.rstrip("."))]
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        return [], [Omission(what=_NAME, reason=f"it could not start ({reason})")]
    why = "from `context_command`; not recorded"
    item = Evidence(kind="context", title="Retrieved context", why=why, text=text.strip())
    return [item] * bool(item.text), []


def _run(context: EvidenceContext, command: Sequence[str] | str) -> bytes:
    words = shlex.split(command, posix=os.name != "nt") if isinstance(command, str) else command
    if not words:
        raise ValueError("it is empty")
    asked = {"question": context.question, "paths": [x.path for x in context.visible_changes]}
    environ = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # Files rather than pipes, which a child that outlives the command would hold open.
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as output:
        request.write(json.dumps(asked).encode())
        request.seek(0)
        process = subprocess.Popen(
            words,
            cwd=context.repo.root,
            env=environ,
            stdin=request,
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        try:
            _wait(process, output)
        finally:
            _end(process)
        output.seek(0)
        return output.read(MAX_ADDED_BYTES + 1)


def _wait(process: subprocess.Popen[bytes], output: IO[bytes]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while os.fstat(output.fileno()).st_size <= MAX_ADDED_BYTES:
        with suppress(subprocess.TimeoutExpired):
            if code := process.wait(0.05):
                raise CouncilError(f"it failed with exit code {code}")
            return
        if time.monotonic() > deadline:
            raise CouncilError(f"it did not finish in {TIMEOUT_SECONDS} s")


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()
        process.wait()
