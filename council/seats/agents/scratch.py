"""A private temporary folder that does not outlive council, however council ends."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from itertools import count
from pathlib import Path
from typing import Any

from council.model.folders import user_folder
from council.seats.provider import INSIDE_A_SEAT

_REMOVAL_WAIT = 1.0  # seconds
_CLEANER = Path(__file__).with_name("cleanup_process.py")

# Out of reach of the terminal's Ctrl-C, and with no terminal to ask questions on.
if sys.platform == "win32":
    DETACHED: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    }
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="council-", dir=temp_root())).resolve()
        self._serial = count()
        self._cleaner = subprocess.Popen(
            [sys.executable, "-P", _CLEANER, self.path, INSIDE_A_SEAT, self.path.name],
            cwd=self.path.anchor,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **DETACHED,
        )

    def new_mark(self) -> str:
        """Return a new value for `INSIDE_A_SEAT`. Processes that carry it end when council does."""
        return f"{self.path.name}-{next(self._serial)}-"

    def close(self) -> None:
        """Remove the folder, waiting only briefly. If council exits first, the cleaner finishes."""
        removal = threading.Thread(target=self._remove, daemon=True)
        removal.start()
        removal.join(_REMOVAL_WAIT)

    def _remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._cleaner.kill()
        self._cleaner.communicate()


def temp_root() -> Path:
    """Return a place for folders outside any repository, whose settings agents would obey."""
    temporary = Path(tempfile.gettempdir()).resolve()
    if not any((folder / ".git").exists() for folder in (temporary, *temporary.parents)):
        return temporary
    cache = user_folder("cache", os.environ)
    cache.mkdir(parents=True, exist_ok=True)
    return cache
