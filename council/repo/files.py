"""Files on disk: staying inside a folder, writing a file whole, and telling when one changed."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from council.model.errors import CouncilError


def is_inside(folder: Path, path: Path) -> bool:
    """Whether the path is in the folder once every link has been followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def inside(root: Path, path: str | Path) -> Path:
    """Joins the path to the root, and refuses it if a link takes it out of the repository."""
    if not is_inside(root, root / path):
        cause = f"{Path(path).as_posix()} is a link that leads out of the repository."
        raise CouncilError(cause, "Remove the link.")
    return root / path


def write_whole(file: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    draft = file.with_name(f".council-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
        draft.replace(file)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}"


@contextmanager
def temporary_copies(contents: Iterable[bytes]) -> Iterator[list[str]]:
    """The names of files with these contents, for a git command that reads only files."""
    with tempfile.TemporaryDirectory() as scratch:
        copies = {Path(scratch, str(number)): content for number, content in enumerate(contents)}
        for copy, content in copies.items():
            copy.write_bytes(content)
        yield list(map(str, copies))
