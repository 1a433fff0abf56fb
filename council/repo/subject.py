"""Works out what is under review, as a pair of trees."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from council.model.errors import CouncilError
from council.repo.repository import GitError, Repository, decode, literal

_FEW_PATHS = 50
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


@dataclass(frozen=True)
class Subject:
    """Two immutable snapshots, so that edits made during a run cannot alter what it saw."""

    tree: str  # the code as proposed, uncommitted edits included
    head: str | None  # None before the first commit
    base: str | None  # the commit to compare with; None compares with nothing
    label: str  # the comparison in words, for messages
    branch: str | None = None
    in_worktree: bool = False  # untracked files might belong to the change


def default_branches(repo: Repository, configured: str | None = None) -> list[str]:
    """The default branch's remote and local refs, as far as they exist."""
    if configured:  # a branch, never a revision: a repository could name one inside the change
        named = [f"refs/{place}/{configured}" for place in ("remotes/origin", "remotes", "heads")]
        existing = repo.text("for-each-ref", "--format=%(refname)", *named).splitlines()
        return [ref.split("/", 2)[2] for ref in named if ref in existing]
    places = ("remotes/upstream", "remotes/origin", "heads")
    wanted = [f"refs/{place}/{name}" for place in places for name in ("HEAD", *_USUAL_DEFAULTS)]
    rows = repo.text("for-each-ref", "--format=%(refname) %(symref)", *wanted).splitlines()
    refs = dict(row.partition(" ")[::2] for row in rows)
    declared = [target.split("/", 3)[-1] for target in refs.values() if target]
    for name in [*declared, *_USUAL_DEFAULTS]:
        candidates = [f"refs/{place}/{name}" for place in places]
        found = [
            ref for ref in candidates if ref in refs or (name in declared and repo.resolve(ref))
        ]
        if found:
            return [ref.split("/", 2)[2] for ref in found]
    return []


def staged_subject(repo: Repository) -> Subject:
    head = repo.head()
    return Subject(_write_tree(repo, edits=False), head, head, "in the index", repo.branch())


def worktree_subject(repo: Repository, bases: list[str]) -> Subject:
    """Everything since the newest merge base with `bases`; with none, since the last commit."""
    head, branch = repo.head(), repo.branch()
    tree = _write_tree(repo, edits=True)
    if not bases:
        return Subject(tree, head, head, "since the last commit", branch, in_worktree=True)
    # On the default branch itself, the commits not yet pushed are the change.
    others = [ref for ref in bases if ref != branch] or bases
    base = merge_base(repo, head, others)
    return Subject(tree, head, base, f"since {others[-1]}", branch, in_worktree=True)


def commit_subject(
    repo: Repository, base: str | None, head: str, branch: str | None = None
) -> Subject:
    """The difference between two commits, whatever is checked out."""
    tree = repo.text("rev-parse", f"{head}^{{tree}}")
    return Subject(tree, head, base, f"since {base[:10] if base else 'the start'}", branch)


def merge_base(repo: Repository, head: str | None, refs: list[str]) -> str:
    tips = []
    for ref in refs:
        if not (tip := repo.resolve(ref)):
            remedy = "Check the spelling with `git branch -a`, or fetch it first."
            raise CouncilError(f"`{ref}` is not a branch, tag or commit here.", remedy)
        tips.append(tip)
    if head and (base := repo.text("merge-base", head, *tips, allow=(1,))):
        return base
    if repo.shallow:
        cause = (
            f"This clone is shallow, and its history does not reach the merge base with {refs[0]}."
        )
        raise CouncilError(cause, "Run `git fetch --unshallow`.")
    raise CouncilError(f"HEAD and {refs[0]} share no history.", "Name another base with --base.")


def untracked_paths(repo: Repository) -> list[str]:
    return repo.names("ls-files", "-z", "--others", "--exclude-standard")


def _write_tree(repo: Repository, edits: bool) -> str:
    """Works on a copy of the index, which under a hook is the one `GIT_INDEX_FILE` names."""
    index = repo.root / os.environ.get("GIT_INDEX_FILE", repo.git_dir / "index")
    if not index.exists():
        return repo.empty_tree
    with tempfile.TemporaryDirectory() as scratch:
        # copy2 keeps the time stamp, by which git notices edits made in the same instant.
        env = {"GIT_INDEX_FILE": str(shutil.copy2(index, Path(scratch, "index")))}
        try:
            if edited := edits and _edited(repo, env):
                update = ("update-index", "-z", "--add", "--remove", "--stdin")
                repo.run(*update, stdin=edited, env=env, as_user=True)
            return repo.run("write-tree", env=env).decode().strip()
        except GitError as error:
            if "unmerged" not in error.stderr:
                raise
            remedy = "Resolve them and `git add` the files."
            raise CouncilError("The index has unresolved conflicts.", remedy) from None


def _edited(repo: Repository, env: dict[str, str]) -> bytes:
    """`diff-files` compares time stamps on every core; `ls-files` then compares the contents."""
    touched = repo.run("diff-files", "-z", "--name-only", "--ignore-submodules=dirty", env=env)
    paths = [literal(path) for path in decode(touched).split("\0")[:-1]]
    only = paths if len(paths) <= _FEW_PATHS else []
    return touched and repo.run("ls-files", "-z", "--modified", "--deleted", "--", *only, env=env)
