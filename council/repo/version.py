"""Which git is installed. It needs no repository."""

from council.repo.repository import load_gitpython


def git_version() -> tuple[int, ...]:
    return tuple(load_gitpython().Git().version_info)
