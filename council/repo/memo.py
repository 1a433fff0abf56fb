"""Small results kept under the git directory. Losing or damaging one costs only time."""

import json
from contextlib import suppress
from typing import Any

from council.model.base import digest
from council.repo.files import write_whole
from council.repo.repository import Repository
from council.version import VERSION


def recall(repo: Repository, name: str) -> dict[str, Any]:
    try:
        check, _, text = (repo.cache_dir / name).read_text(encoding="ascii").partition("\n")
    except (OSError, ValueError):
        return {}
    return dict(json.loads(text)) if check == digest(VERSION, text) else {}


def remember(repo: Repository, name: str, value: dict[str, Any]) -> None:
    text = json.dumps(value)
    with suppress(OSError):
        repo.cache_dir.mkdir(exist_ok=True)
        write_whole(repo.cache_dir / name, f"{digest(VERSION, text)}\n{text}".encode())
