"""Files on disk: writing one whole, and telling when one has changed."""

import os
from pathlib import Path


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
