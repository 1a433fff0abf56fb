"""Small results kept under the git directory. Losing or damaging one costs only time."""

import json
import secrets
from contextlib import suppress
from typing import Any

from council.model.base import digest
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
    partial = repo.cache_dir / f".{name}-{secrets.token_hex(4)}"
    with suppress(OSError):
        try:
            repo.cache_dir.mkdir(exist_ok=True)
            partial.write_text(f"{digest(VERSION, text)}\n{text}", encoding="ascii")
            partial.replace(repo.cache_dir / name)
        finally:
            partial.unlink(missing_ok=True)
