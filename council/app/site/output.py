"""Writes the viewer's files, and touches no other.

Each file ends with a checksum of itself. That proves it to be council's and unedited, wherever
it has been copied, with no list of files that could be lost or forged.
"""

import os
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Literal

from council.app.workspace import Workspace
from council.model.errors import CouncilError
from council.repo.files import inside, is_inside, write_whole

Kind = Literal["page", "site"]

_SEAL = re.compile(rb"\n(?:<!--|/\*) council (page|site) ([0-9a-f]{16}) (?:-->|\*/)\n\Z")
_SEAL_BYTES = 64


def destination(workspace: Workspace, wanted: Path) -> Path:
    """A link in the repository cannot send the output elsewhere."""
    root = workspace.repo.root.resolve()
    location = Path(os.path.normpath(workspace.cwd / wanted))
    if location.is_relative_to(root):
        inside(root, location.relative_to(root))
    if is_inside(root / workspace.settings.records, location):
        raise CouncilError(f"{wanted} belongs to the decision log.", "Choose another --output.")
    return location


def sealed(file: Path) -> tuple[str, str] | None:
    """The kind and text of a file that is as council wrote it."""
    if file.is_symlink() or not file.is_file():
        return None
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _SEAL_BYTES))
        if not (seal := _SEAL.search(stream.read().replace(b"\r\n", b"\n"))):
            return None
    content = file.read_bytes().replace(b"\r\n", b"\n")[: -len(seal[0])]
    return (seal[1].decode(), content.decode()) if _checksum(content) == seal[2].decode() else None


def refuse_foreign(files: Iterable[Path]) -> None:
    for file in files:
        if os.path.lexists(file) and not sealed(file):
            problem = f"{file} was not written by council, or has been edited since."
            raise CouncilError(problem, "Move it away, or choose another --output.")


def write(file: Path, text: str, kind: Kind) -> None:
    """The file appears whole or not at all, so that an interrupted build can be run again."""
    content = text.encode(errors="replace")
    seal = f"council {kind} {_checksum(content)}"
    comment = f"/* {seal} */" if file.name.endswith((".js", ".css")) else f"<!-- {seal} -->"
    write_whole(file, b"%b\n%b\n" % (content, comment.encode()))


def _checksum(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
