"""Works out what is under review, as a pair of trees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from council.model.errors import CouncilError
from council.repo.checkout import read_checkout, staged_tree
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import Commit, read_commits
from council.repo.repository import Repository, excluding

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_MOST_EXCLUSIONS = 200

_Refs = dict[str, tuple[str, str]]
"""By full name, each ref's commit and, if it is symbolic, its target."""


@dataclass(frozen=True)
class Subject:
    """Two immutable snapshots, so that edits made during a run cannot alter what it saw."""

    tree: str  # the code as proposed, uncommitted edits included
    head: str | None  # None before the first commit
    base: str | None  # the commit to compare with; None compares with nothing
    label: str  # the comparison in words, for messages
    branch: str | None = None
    in_worktree: bool = False  # untracked files might belong to the change
    targets: tuple[str, ...] = ()  # the tips of the branches that the change is meant for


def default_branches(repo: Repository, configured: str | None = None) -> dict[str, str]:
    """The tips of the default branch's remote and local refs, by name, as far as they exist."""
    if configured:  # a branch, never a revision: a repository could name one inside the change
        return _branch(repo, configured, ("remotes/origin", "remotes", "heads"))
    places = ("remotes/upstream", "remotes/origin", "heads")
    refs = _refs(
        repo, [f"refs/{at}/{name}" for at in places for name in ("HEAD", *_USUAL_DEFAULTS)]
    )
    declared = [target.split("/", 3)[-1] for _, target in refs.values() if target]
    for name in [*declared, *_USUAL_DEFAULTS]:
        if found := _branch(repo, name, places, refs if name in _USUAL_DEFAULTS else None):
            return found
    return {}


def _branch(
    repo: Repository, name: str, places: Sequence[str], known: _Refs | None = None
) -> dict[str, str]:
    wanted = [f"refs/{place}/{name}" for place in places]
    refs = _refs(repo, wanted) if known is None else known
    return {ref.split("/", 2)[2]: refs[ref][0] for ref in wanted if ref in refs}


def _refs(repo: Repository, patterns: list[str]) -> _Refs:
    listed = repo.text("for-each-ref", "--format=%(symref) %(objectname) %(refname)", *patterns)
    rows = (f" {row}".rsplit(" ", 2) for row in listed.splitlines())
    return {ref: (tip, target.strip()) for target, tip, ref in rows}


def staged_subject(repo: Repository) -> Subject:
    head = repo.head()
    return Subject(staged_tree(repo), head, head, "in the index", repo.branch())


def worktree_subject(repo: Repository, records: str) -> Subject:
    head, branch, tree = read_checkout(repo, records)
    return Subject(tree, head, head, "since the last commit", branch, in_worktree=True)


def since_fork(repo: Repository, subject: Subject, bases: Sequence[str]) -> Subject:
    """The same code, compared with its newest merge base with `bases`."""
    # On the default branch itself, the commits not yet pushed are the change.
    others = [ref for ref in bases if ref != subject.branch] or bases
    base = _merge_base(repo, subject.head, others)
    return replace(subject, base=base, label=f"since {others[-1]}", targets=newest(repo, others))


def newest(repo: Repository, refs: Sequence[str]) -> tuple[str, ...]:
    """The refs' commits, less those that another of them descends from."""
    commits = tuple(dict.fromkeys(filter(None, map(repo.resolve, refs))))
    if len(commits) < 2:
        return commits
    return (
        tuple(repo.text("merge-base", "--independent", *commits, allow=(128,)).split()) or commits
    )


def commit_subject(
    repo: Repository, base: str | None, head: str, branch: str | None = None
) -> Subject:
    """The difference between two commits, whatever is checked out."""
    tree = repo.tree_of(head)
    return Subject(tree, head, base, f"since {base[:10] if base else 'the start'}", branch)


def fork_point(repo: Repository, base: str, head: str) -> str | None:
    return repo.text("merge-base", base, head, allow=(1,)) or None


def _merge_base(repo: Repository, head: str | None, refs: Sequence[str]) -> str:
    search = ("merge-base", "--end-of-options", str(head), *refs)
    if head and (base := repo.text(*search, allow=(1, 128))):
        return base
    for ref in refs:
        if not repo.resolve(ref):
            remedy = "Check the spelling with `git branch -a`, or fetch it first."
            raise CouncilError(f"`{ref}` is not a branch, tag or commit here.", remedy)
    if repo.shallow:
        cause = (
            f"This clone is shallow, and its history does not reach the merge base with {refs[0]}."
        )
        raise CouncilError(cause, "Run `git fetch --unshallow`.")
    if head:
        repo.run("rev-list", "--quiet", "--end-of-options", head, *refs, "--")  # fails on damage
    raise CouncilError(f"HEAD and {refs[0]} share no history.", "Name another base with --base.")


def branch_commits(
    repo: Repository, subject: Subject, records: str, ignored: Callable[[str], bool]
) -> list[Commit]:
    """The commits since the base, newest first, less those to records or ignored files alone."""
    if subject.base in (None, subject.head):
        return []
    span = f"{subject.base}..{subject.head}"
    names = ("-z", "--format=", "--name-only", "--no-renames", "--full-history")
    hidden = set(filter(ignored, repo.names("log", *names, span, "--", excluding(records))))
    if len(hidden) > _MOST_EXCLUSIONS:
        return []
    excluded = map(excluding, [records, *sorted(hidden)])
    with skipping_unreadable_history(repo):
        return read_commits(repo, "-200", "--no-merges", "--topo-order", span, "--", *excluded)
    return []


def untracked_paths(repo: Repository) -> list[str]:
    return repo.names("ls-files", "-z", "--others", "--exclude-standard")
