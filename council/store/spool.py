"""Replies kept from the moment they arrive until their record is written."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from council.model.brief import SpooledReply


class Spool:
    def __init__(self, cache_dir: Path, run_key: str) -> None:
        self._folder = cache_dir / "spool" / run_key

    def recall(self, key: str) -> SpooledReply | None:
        try:
            return SpooledReply.model_validate_json((self._folder / key).read_bytes())
        except (OSError, ValueError):  # absent or damaged: ask again
            return None

    def keep(self, key: str, spooled: SpooledReply) -> None:
        # A reply that cannot be spooled is still in memory, and may yet reach the record.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = self._folder / f".{secrets.token_hex(8)}"
            partial.write_bytes(spooled.model_dump_json().encode())
            partial.replace(self._folder / key)

    def forget(self, key: str) -> None:
        with suppress(OSError):
            (self._folder / key).unlink()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
