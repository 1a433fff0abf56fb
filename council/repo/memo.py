"""Small results kept under the git directory. Losing or damaging one costs only time."""

import json
from typing import Any

from council.model.base import digest
from council.repo.files import write_whole
from council.repo.repository import Repository
from council.version import VERSION


def recall(repo: Repository, name: str, version: str = "") -> dict[str, Any]:
    """What this release of council kept, or what was kept under a `version` that outlasts it."""
    try:
        check, _, text = (repo.cache_dir / name).read_text(encoding="ascii").partition("\n")
    except (OSError, ValueError):
        return {}
    return dict(json.loads(text)) if check == digest(version or VERSION, text) else {}


def remember(repo: Repository, name: str, value: dict[str, Any], version: str = "") -> bool:
    """Whether it could be stored."""
    text = json.dumps(value)
    try:
        repo.cache_dir.mkdir(exist_ok=True)
        write_whole(repo.cache_dir / name, f"{digest(version or VERSION, text)}\n{text}".encode())
    except OSError:
        return False
    return True
