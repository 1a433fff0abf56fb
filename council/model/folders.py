"""Where council keeps what belongs to the user rather than to a repository."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs


def user_folder(kind: Literal["cache", "config", "state"], environ: Mapping[str, str]) -> Path:
    """Return council's folder of this kind. The XDG variables count on every platform."""
    named = Path(environ.get(f"XDG_{kind.upper()}_HOME", ""))
    usual: Path = getattr(PlatformDirs("council", appauthor=False), f"user_{kind}_path")
    return named / "council" if named.is_absolute() else usual
