"""Commits a record alone, with the user's hooks and signing, or says why it could not."""

import os
import shlex
import time
from dataclasses import dataclass

from filelock import FileLock

from council.model.text import clip
from council.repo.repository import GitError, Repository, literal

_IN_PROGRESS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True)
class Committed:
    sha: str | None
    advice: str = ""  # why there is no commit, and what to do


def commit_paths(repo: Repository, paths: list[str], message: str) -> Committed:
    by_hand = f"git add {shlex.join(paths)} && git commit -m {shlex.quote(message)}"
    if obstacle := _obstacle(repo):
        return Committed(None, f"{obstacle}, run: {by_hand}")
    specs = [literal(path) for path in paths]
    if repo.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *specs):
        advice = "git ignores the record's files. Stop ignoring them or change `records`, then run:"
        return Committed(None, f"{advice} {by_hand}")
    repo.cache_dir.mkdir(exist_ok=True)
    # The operating system releases this lock when a process dies, so it cannot go stale.
    with FileLock(repo.cache_dir / "commit.lock"):
        try:
            _run_when_unlocked(repo, "add", *_sparse(repo), "--", *specs)
            _commit(repo, "commit", "--quiet", "--only", "-m", message, "--", *specs)
        except BaseException as error:
            repo.run("reset", "--quiet", "--", *specs, allow=(1, 128), as_user=True)
            if not isinstance(error, GitError):
                raise
            said = clip(error.stderr, 300) or "a hook refused"
            return Committed(None, f"git refused ({said}). Once that is fixed, run: {by_hand}")
        return Committed(repo.head())


def is_committed(repo: Repository, path: str) -> bool:
    return bool(repo.run("ls-tree", "HEAD", "--", literal(path), allow=(128,)))


def _commit(repo: Repository, *arguments: str) -> None:
    """On a machine where git has no identity yet, the commit is council's own."""
    try:
        _run_when_unlocked(repo, *arguments)
    except GitError as error:
        if "unable to auto-detect email address" not in error.stderr:
            raise
        _run_when_unlocked(repo, "-c", "user.name=council", "-c", "user.email=", *arguments)


def _obstacle(repo: Repository) -> str | None:
    for marker, operation in _IN_PROGRESS.items():
        if (repo.git_dir / marker).exists():
            return f"a {operation} is in progress. When it is finished"
    if "GIT_INDEX_FILE" in os.environ:
        return "council is running inside a git hook. Afterwards"
    if repo.branch() is None:
        return "HEAD is detached. On a branch"
    return None


def _sparse(repo: Repository) -> list[str]:
    """From git 2.34, adding outside a sparse checkout's folders takes a flag."""
    if not (repo.git_dir / "info" / "sparse-checkout").exists():
        return []
    return ["--sparse"] if b"sparse " in repo.run("add", "-h", allow=(129,)) else []


def _run_when_unlocked(repo: Repository, *arguments: str) -> None:
    """Editors and prompts take the index lock for a moment, all the time."""

    for pause in (0.05, 0.1, 0.2, 0.5, 1, None):
        try:
            repo.run(*arguments, as_user=True)
        except GitError as error:
            if pause is None or ".lock': File exists" not in error.stderr:
                raise
            time.sleep(pause)
        else:
            return
