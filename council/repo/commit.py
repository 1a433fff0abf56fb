"""Commits a record alone, with the user's hooks and signing, or says why it could not."""

import os
import shlex
from dataclasses import dataclass

from filelock import FileLock
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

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
# One child process for all three steps, so that killing council cannot leave the record staged.
# The message and paths arrive as arguments, never as shell text.
_ADD_AND_COMMIT = (
    '!run() { message=$1; shift; git -c core.sparseCheckout=false add -- "$@" && '
    'git commit --quiet --only -m "$message" -- "$@" || '
    '{ git reset --quiet -- "$@"; exit 1; }; }; run'
)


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
            _commit(repo, message, specs)
        except GitError as error:
            if not all(is_committed(repo, path) for path in paths) or _pending(repo, specs):
                cause = clip(error.stderr, 300) or "a hook refused"
                return Committed(None, f"git refused ({cause}). Once that is fixed, run: {by_hand}")
        return Committed(repo.head())


def is_committed(repo: Repository, path: str) -> bool:
    return bool(repo.run("ls-tree", "HEAD", "--", literal(path), allow=(128,)))


def _pending(repo: Repository, specs: list[str]) -> bool:
    return bool(repo.run("status", "--porcelain", "--untracked-files=all", "--", *specs))


def _is_locked(error: BaseException) -> bool:
    return isinstance(error, GitError) and ".lock': File exists" in error.stderr


# Editors take the index lock for a moment, all the time.
@retry(
    retry=retry_if_exception(_is_locked),
    stop=stop_after_attempt(6),
    wait=wait_exponential(multiplier=0.06),
    reraise=True,
)
def _commit(repo: Repository, message: str, specs: list[str]) -> None:
    settings = ["-c", f"alias.council-commit={_ADD_AND_COMMIT}", *_default_identity(repo)]
    detached = not _has_terminal()  # hooks and signing may need to ask on one
    repo.run(*settings, "council-commit", message, *specs, as_user=True, detached=detached)


def _default_identity(repo: Repository) -> list[str]:
    """Options that name council as the author, on a machine where git finds no identity."""
    try:
        repo.run("var", "GIT_AUTHOR_IDENT")
    except GitError as error:
        if "unable to auto-detect email address" in error.stderr:
            return ["-c", "user.name=council", "-c", "user.email="]
    return []


def _has_terminal() -> bool:
    return any(os.isatty(descriptor) for descriptor in (0, 1, 2))


def _obstacle(repo: Repository) -> str | None:
    if repo.read_only:  # the commit would refer to objects that are about to be deleted
        return f"{repo.objects_dir} cannot be written. Once it can"
    for marker, operation in _IN_PROGRESS.items():
        if (repo.git_dir / marker).exists():
            return f"a {operation} is in progress. When it is finished"
    if "GIT_INDEX_FILE" in os.environ:
        return "council is running inside a git hook. Afterwards"
    if repo.branch() is None:
        return "HEAD is detached. On a branch"
    return None
