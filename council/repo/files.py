"""Writes a file so that it appears whole or not at all."""

import os
from pathlib import Path


def write_whole(file: Path, content: bytes) -> None:
    draft = file.with_name(f".council-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
        draft.replace(file)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
