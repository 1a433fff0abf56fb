"""Past commits as questions for `check`: those that cite an ADR, and those that cite none.

The labels come from this file alone, so that the product's own reading of citations is not assumed.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from council.repo.diff import read_changes
from council.repo.objects import Commit, read_blobs, read_commits
from council.repo.repository import GitError, Repository
from council.repo.subject import Subject
from council.repo.trees import Placed, overlay
from council.source.kinds import is_executable_code

_CITATION = re.compile(r"(?i)(?<![a-z])adrs?[ #_/(-]{0,3}(\d{1,4})(?!\d)")
_ANY_CITATION = re.compile(
    rb"(?i)(?<![a-z])adrs?[ #_/(-]{0,3}\d[\w./-]*(?:(?:, | and |/)\d+)*"
    rb"|\d{3,4}-[\w-]+\.(?:md|rst|adoc)"
)
_ROUTINE = re.compile(r"(?i)\b(?:bump|typos?|spelling|changelog|release notes|copyright)\b")
_MOST_CITED = 3  # a message that cites more is a list, and not a reason
_MOST_FILES = 200


@dataclass(frozen=True)
class Change:
    commit: Commit
    subject: Subject
    cited: set[int]


def number_of(path: str) -> int | None:
    name = PurePosixPath(path)
    found = re.search(r"\d+", name.parent.name if name.stem.lower() == "readme" else name.name)
    return int(found[0]) if found else None


def is_routine(commit: Commit) -> bool:
    return bool(_ROUTINE.search(commit.subject))


def commits_by_kind(repo: Repository, folders: Sequence[str]) -> dict[str, list[Commit]]:
    """Commits since the first ADR, in a seeded order."""
    first = repo.text("log", "--format=%ct", "--", *folders).split()[-1]
    commits = read_commits(repo, "--no-merges", "--min-parents=1", f"--since={first}")
    random.Random(0).shuffle(commits)
    kinds: dict[str, list[Commit]] = {"citing": [], "routine": [], "other": []}
    for commit in commits:
        if 0 < len(cited := _cited(commit)) <= _MOST_CITED:
            kinds["citing"].append(commit)
        elif not cited:
            kinds["routine" if is_routine(commit) else "other"].append(commit)
    return kinds


def changes(repo: Repository, commits: list[Commit], code_only: bool) -> Iterator[Change]:
    """Each commit on top of its parent, less its edits to ADRs and the citations that it adds."""
    for commit in commits:
        touched = repo.names("diff-tree", "-r", "-z", "--name-only", f"{commit.sha}^", commit.sha)
        if len(touched) > _MOST_FILES or (code_only and not any(map(is_executable_code, touched))):
            continue
        parent = repo.text("rev-parse", f"{commit.sha}^")
        placed: dict[str, Placed | None] = {}
        try:
            changed = read_changes(repo, parent, commit.sha, ".council/decisions")
        except GitError:  # the clone lacks one of its files
            continue
        for change in changed:
            if re.search(
                r"(?i)(?:^|/)(?:adrs?|decisions)/.*\.(?:md|rst|adoc)$|adr-\d", change.path
            ):
                continue
            if change.old_path:
                placed[change.old_path] = None
            if not (change.after and change.new_mode):
                placed[change.path] = None
            elif any(_ANY_CITATION.search(line.text.encode()) for line in change.changed("+")):
                hidden = _without_new_citations(repo, change.before, change.after)
                placed[change.path] = change.new_mode, hidden
            else:
                placed[change.path] = change.new_mode, change.after
        if placed:
            subject = Subject(overlay(repo, parent, placed), parent, parent, "")
            yield Change(commit, subject, _cited(commit))


def _cited(commit: Commit) -> set[int]:
    return set(map(int, _CITATION.findall(f"{commit.subject}\n{commit.body}")))


def _without_new_citations(repo: Repository, before: str | None, after: str) -> str:
    contents = dict(read_blobs(repo, filter(None, [before, after])))
    old = set(contents.get(before or "", b"").split(b"\n"))
    rows = (x if x in old else _ANY_CITATION.sub(b"", x) for x in contents[after].split(b"\n"))
    return repo.run("hash-object", "-w", "--stdin", stdin=b"\n".join(rows)).decode().strip()
