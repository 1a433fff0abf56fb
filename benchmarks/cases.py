"""Retrieval cases taken from a repository's own commits, each seen from before it was made."""

import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from council.evidence.request import EvidenceRequest
from council.privacy.ignore import Visibility
from council.privacy.redaction import Redactor
from council.repo.ancestry import LoggedCommit, read_ancestry
from council.repo.repository import GitError, Repository, to_os_path
from council.repo.subject import Subject
from council.source.kinds import generated_kind, is_source, role

RECORDS = ".council/decisions"
_WINDOW = 1_500


@dataclass(frozen=True)
class Trial:
    commit: str
    evidence_request: EvidenceRequest
    answers: frozenset[str]


@contextmanager
def scratch_clone(source: Path) -> Iterator[Repository]:
    """Cases write trees and an index, so the repository under study is left alone."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", "--shared", "-n", source, folder], check=True)
        yield Repository(Path(folder))


class Cases:
    def __init__(self, repo: Repository, size: int, seed: int) -> None:
        self._repo, self._size, self._random = repo, size, random.Random(seed)
        self._head = repo.head() or ""
        self._all = [each for each in read_ancestry(repo, self._head, []) if len(each.parents) == 1]
        newest = sorted(self._all, key=lambda each: each.time)[-_WINDOW:]
        self._ordinary = [each for each in newest if each.edits and "[bot]" not in each.message]

    def forgotten(self) -> Iterator[Trial]:
        """A commit edits two to six files, changelogs and lock files aside. One is hidden."""
        for commit in self._sample([x for x in self._ordinary if 2 <= len(_edited(x)) <= 6]):
            hidden, parent = self._random.choice(_edited(commit)), commit.parents[0]
            tree = self._tree(
                commit.sha, ("reset", "-q", parent, "--", f":(literal){to_os_path(hidden)}")
            )
            yield Trial(commit.sha, _evidence_request(tree, parent), frozenset([hidden]))

    def questions(self) -> Iterator[Trial]:
        """A commit's subject is asked. Its tests are answers only if it edits no other code."""
        for commit in self._sample([x for x in self._ordinary if 1 <= len(_code(x)) <= 3]):
            parent, subject = commit.parents[0], commit.message.partition("\n")[0]
            evidence_request = _evidence_request(self._tree_of(parent), parent, subject)
            yield Trial(commit.sha, evidence_request, frozenset(_code(commit)))

    def complete(self) -> Iterator[Trial]:
        for commit in self._sample(self._ordinary):
            yield Trial(
                commit.sha,
                _evidence_request(self._tree_of(commit.sha), commit.parents[0]),
                frozenset(),
            )

    def reverted(self) -> Iterator[Trial]:
        """What a revert undid is proposed again, as much later as it still applies."""
        reverts = [x for x in self._all if x.edits and re.match(r"(?i)revert", x.message)]
        for commit in self._sample(reverts):
            patch = self._repo.run(
                "diff-tree", "-p", "--binary", "-U1", commit.sha, commit.parents[0]
            )
            span = f"{commit.sha}..{self._head}"
            later = self._repo.text("rev-list", "--ancestry-path", "--topo-order", span).split()
            for base in [*later[:1], *later[-300:-299], *later[-30:-29], commit.sha]:
                try:
                    tree = self._tree(base, ("apply", "--cached"), patch)
                except GitError:
                    continue
                yield Trial(commit.sha, _evidence_request(tree, base), frozenset([commit.sha]))
                break

    def _sample(self, commits: list[LoggedCommit]) -> list[LoggedCommit]:
        return self._random.sample(commits, min(self._size, len(commits)))

    def _tree_of(self, commit: str) -> str:
        return self._repo.text("rev-parse", f"{commit}^{{tree}}")

    def _tree(self, start: str, edit: tuple[str, ...], stdin: bytes = b"") -> str:
        env = {"GIT_INDEX_FILE": str(self._repo.git_dir / "case-index")}
        self._repo.run("read-tree", start, env=env)
        self._repo.run(*edit, stdin=stdin, env=env)
        return self._repo.run("write-tree", env=env).decode().strip()


def _evidence_request(tree: str, base: str, question: str | None = None) -> EvidenceRequest:
    subject = Subject(tree, base, base, "in this case")
    return EvidenceRequest(
        subject, Visibility(Redactor({}), RECORDS), question, with_diff=not question
    )


def _edited(commit: LoggedCommit) -> list[str]:
    kept = [
        x
        for x in commit.edits
        if role(x.path) != "changelog" and generated_kind(x.path) != "lock file"
    ]
    return [edit.path for edit in kept if edit.status == "M"] if len(kept) <= 6 else []


def _code(commit: LoggedCommit) -> list[str]:
    code = [edit.path for edit in commit.edits if edit.status == "M" and is_source(edit.path)]
    return [path for path in code if role(path) != "test"] or code
