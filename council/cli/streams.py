"""Keeps a command running when its output is no longer read, as in `council decide | head`."""

import errno
import io
import os
import sys
from typing import Any, TextIO

# Windows reports a closed pipe as an invalid argument.
_NO_READER = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)


class _Output(io.FileIO):
    """Drops what nobody reads, so that a command finishes its work and keeps its exit code."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _NO_READER:
                raise
            return len(data)


def prepare_streams() -> None:
    """Sets up the streams so that no closed pipe or unencodable character makes a write fail."""
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:  # closed before council started
        return io.TextIOWrapper(io.FileIO(os.devnull, "w"), errors="backslashreplace")
    if stream.isatty() and isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
        return stream
    buffer = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
    # On Windows a pipe would get the legacy code page, while the programs that read it want UTF-8.
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=True)
