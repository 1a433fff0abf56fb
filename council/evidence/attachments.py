"""Material the user adds: files, notes, unrecorded context and the context command's output."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from council.evidence.context import EvidenceContext
from council.evidence.diff.items import numbered_without_data
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission, file_lines
from council.model.limits import MAX_ADDED_BYTES
from council.model.text import clip
from council.model.text_files import decode_text, read_text
from council.privacy.ignore import IGNORE_FILE
from council.repo.files import is_inside
from council.repo.objects import worktree_blob
from council.repo.repository import decode, to_os_path
from council.source.kinds import suffix_of
from council.source.notebooks import notebook_lines

TIMEOUT_SECONDS = 60
_NAME = "the context command's output"


def added_items(context: EvidenceContext) -> list[Evidence]:
    attached = context.request.attachments
    items = [
        Evidence(
            kind="note", title=clip(note, 80), why="given with --note", text=note, excerpt=note
        )
        for note in map(context.redact, attached.notes)
    ]
    items += [_named_file(context, path) for path in dict.fromkeys(attached.files)]
    if attached.context.strip():
        why = "given with --context; not recorded"
        items.append(Evidence(kind="context", title="Context", why=why, text=attached.context))
    return items


def _named_file(context: EvidenceContext, path: str) -> Evidence:
    root = context.repo.root.resolve()
    location = Path(os.path.realpath(root / to_os_path(path)))
    if not is_inside(root, location) or ".git" in location.relative_to(root).parts:
        remedy = "Send outside text with --context."
        raise CouncilError(f"{path} is outside the repository's files, or links out.", remedy)
    target = decode(os.fsencode(location.relative_to(root).as_posix()))
    if context.ignored(path) or context.ignored(target):
        remedy = "Remove the rule, or send an excerpt with --context."
        raise CouncilError(f"{path} is kept from the seats by {IGNORE_FILE}.", remedy)
    if location.exists() and not location.is_file():
        raise CouncilError(f"{path} is not a file.", "Name each file with its own --file.")
    # Redacted by its real name, since a link can give a credentials file a harmless one.
    content = read_text(location, path, MAX_ADDED_BYTES)
    cells = notebook_lines(content) if suffix_of(target) == "ipynb" else None
    text = numbered_without_data(cells or file_lines(context.redact(content, target)))
    blob = worktree_blob(context.repo, target)
    return Evidence(
        kind="file", title=path, why="named with --file", path=path, blob=blob, text=text
    )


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
