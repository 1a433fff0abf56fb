"""Keeps replies on disk from the moment they arrive until their record is written."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from council.model.base import digest
from council.model.deliberation import SpooledReply
from council.model.folders import user_folder
from council.repo.files import write_whole


class Spool:
    def __init__(self, cache_dir: Path, run_key: str, environ: Mapping[str, str]) -> None:
        # The second place is for a reply that arrives after the repository's disk has filled up.
        spare = user_folder("cache", environ) / digest(str(cache_dir))
        self._folders = [place / "spool" / run_key for place in (cache_dir, spare)]

    def recall(self, key: str) -> SpooledReply | None:
        for folder in self._folders:
            with suppress(OSError, ValueError):  # absent or damaged
                return SpooledReply.model_validate_json((folder / key).read_bytes())
        return None

    def keep(self, key: str, spooled: SpooledReply) -> None:
        """Saves a reply. A failure is ignored, since the reply is still in memory."""
        for folder in self._folders:
            with suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(folder / key, spooled.model_dump_json().encode())
                return

    def forget(self, key: str) -> None:
        for folder in self._folders:
            with suppress(OSError):
                (folder / key).unlink()

    def clear(self) -> None:
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)
