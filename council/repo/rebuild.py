"""Rebuilds the trees that a deliberation saw, after a squash or rebase has erased its commits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from council.model.evidence import Anchor
from council.repo.objects import TreeFile, blob_sizes, list_tree, read_commits
from council.repo.record_log import read_record_log
from council.repo.repository import Repository, literal
from council.repo.subject import Subject
from council.repo.trees import commit_tree, overlay

# The stand-in commit is never on a branch; a fixed identity gives it the same id every time.
_STAND_IN = {"NAME": "council", "EMAIL": "", "DATE": "2000-01-01T00:00:00Z"}


@dataclass(frozen=True)
class Rebuilt:
    subject: Subject
    as_merged: list[str]  # paths whose reviewed content is gone, shown as they were merged
    lost: list[str]


def existing(repo: Repository, ids: Iterable[str | None]) -> set[str]:
    return set(blob_sizes(repo, filter(None, ids)))


def rebuild(repo: Repository, anchor: Anchor, records: str, folder: str) -> Rebuilt:
    """Rebuilds the anchor's trees. `folder` is the entry's, which arrived with the change."""
    blobs = [blob for file in anchor.files for blob in (file.before, file.after)]
    have = existing(repo, [anchor.base, anchor.head, anchor.tree, *blobs])
    head = anchor.head if anchor.head in have else None
    if anchor.tree in have and anchor.base in (None, *have):
        exact = Subject(str(anchor.tree), head or anchor.base, anchor.base, "then", anchor.branch)
        return Rebuilt(exact, [], [])

    tip = repo.head()
    landing = read_record_log(repo, tip, records).arrivals.get(folder, tip)
    parent = landing and repo.resolve(f"{landing}^")
    base = anchor.base if anchor.base in have else parent or landing
    merged, beneath = (list_tree(repo, each) if each else {} for each in (landing, parent))
    before: dict[str, str | None] = {}
    after: dict[str, str | None] = {}
    as_merged, lost = [], []
    for file in anchor.files:
        old_path, old, new = file.old_path or file.path, file.before, file.after
        if not {old, new} <= {None, *have}:
            new, under = _blob(merged, file.path), _blob(beneath, old_path)
            # A squash or merge commit holds the whole change; after a rebase it came earlier.
            old = under if under != new else _before_rebased(repo, anchor, landing, old_path) or old
            if old == new or (old and not existing(repo, [old])):
                lost.append(file.path)
                continue
            as_merged.append(file.path)
        before |= {file.path: None, old_path: old}
        after |= {old_path: None, file.path: new}
    start = commit_tree(repo, _overlay(repo, base, before), base, "Before", _STAND_IN)
    subject = Subject(_overlay(repo, start, after), head or start, start, "then", anchor.branch)
    return Rebuilt(subject, as_merged, lost)


def _before_rebased(repo: Repository, anchor: Anchor, landing: str | None, path: str) -> str | None:
    """The file as it was before the first of the branch's commits, which keep their subjects."""
    recent = read_commits(repo, "-100", landing, "--", literal(path)) if landing else []
    own = [*takewhile(lambda commit: anchor.had(commit.subject), recent)]
    parent = repo.resolve(f"{own[-1].sha}^") if own else None
    return _blob(list_tree(repo, parent, literal(path)), path) if parent else None


def _blob(files: Mapping[str, TreeFile], path: str) -> str | None:
    return files[path].blob if path in files and files[path].regular else None


def _overlay(repo: Repository, commit: str | None, blobs: Mapping[str, str | None]) -> str:
    """The commit's tree with these paths replaced or, for None, removed."""
    modes = {path: file.mode for path, file in list_tree(repo, commit).items()} if commit else {}
    files = {
        path: (modes.get(path, "100644"), blob) if blob else None for path, blob in blobs.items()
    }
    return overlay(repo, commit, files)
