"""Reads a text file that someone else wrote, without taking in more than a limit."""

from pathlib import Path

from council.model.errors import CouncilError


def read_limited(path: Path, limit: int) -> bytes:
    """Read at most one byte more than the limit, which is enough to show that it was passed."""
    with path.open("rb") as file:
        return file.read(limit + 1)


def decode_text(content: bytes, name: str, limit: int, remedy: str = "Give an excerpt.") -> str:
    """Decode UTF-8, with plain line endings. `remedy` is for content that is over the limit."""
    if len(content) > limit:
        raise CouncilError(f"{name} is over {limit // 10**6} MB.", remedy)
    if b"\0" in content or not is_utf8(content):
        raise CouncilError(f"{name} is not UTF-8 text.", "Save it as UTF-8.")
    return content.decode("utf-8-sig").replace("\r\n", "\n")


def read_text(path: Path, name: str, limit: int, remedy: str = "Give an excerpt.") -> str:
    """Read and decode a file that the user named, or raise an error that says what is wrong."""
    try:
        return decode_text(read_limited(path, limit), name, limit, remedy)
    except OSError as error:
        raise CouncilError(f"{name} cannot be read: {error.strerror}.", "Check the path.") from None


def is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
