"""Writes the viewer's files, each sealed with a checksum, and touches no other file."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from council.app.workspace import Workspace
from council.model.errors import CouncilError
from council.model.own_output import PAGE_SEAL
from council.repo.files import inside, is_inside, write_whole

OutputKind = Literal["page", "site"]

_SCRIPT_SEAL = replace(PAGE_SEAL, footer="\n/* council {label} {checksum} */\n")


def destination(workspace: Workspace, wanted: Path) -> Path:
    """Resolves `--output`. It refuses the log's folder, and a link out of the repository."""
    root = workspace.repo.root.resolve()
    location = Path(os.path.normpath(workspace.cwd / wanted))
    if location.is_relative_to(root):
        inside(root, location.relative_to(root))
    if is_inside(root / workspace.settings.records, location):
        raise CouncilError(f"{wanted} belongs to the decision log.", "Choose another --output.")
    return location


def written_as(file: Path) -> str | None:
    """Returns the kind of a file that council wrote and nobody has edited, and otherwise None."""
    found = PAGE_SEAL.read(_content(file).decode(errors="replace"))
    return found.label if found and not found.edited else None


def refuse_foreign(files: Iterable[Path]) -> None:
    """Fails if any of these files exists and is not council's to replace."""
    for file in files:
        if os.path.lexists(file) and not written_as(file):
            problem = f"{file} was not written by council, or has been edited since."
            raise CouncilError(problem, "Move it away, or choose another --output.")


def write(file: Path, text: str, kind: OutputKind) -> bool:
    """Writes the sealed text unless the file holds it already, and returns whether it wrote."""
    seal = _SCRIPT_SEAL if file.name.endswith((".js", ".css")) else PAGE_SEAL
    content = seal.add(text, kind).encode(errors="replace")
    if _content(file) == content:
        return False
    write_whole(file, content)
    return True


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() and not file.is_symlink() else b""
