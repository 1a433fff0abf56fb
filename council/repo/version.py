"""Which git is installed. It needs no repository."""

from council.repo.repository import Git  # type: ignore[attr-defined]


def git_version() -> tuple[int, ...]:
    return Git().version_info
