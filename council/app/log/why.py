"""`council why`: the decisions behind a file, a folder or a line."""

import re
from dataclasses import dataclass
from typing import Any

from council.app.due import checker_for
from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.model.globs import is_glob, matches
from council.model.state import Decision
from council.privacy.screen import WITHHELD
from council.repo.gaps import HistoryGap, history_gap
from council.repo.lookup import last_to_change_line
from council.repo.objects import Commit, read_commits
from council.repo.repository import GitError, to_os_path
from council.repo.subject import Subject
from council.staleness.checker import StalenessChecker


@dataclass(frozen=True)
class DecisionLink:
    decision: Decision
    relation: str  # how the decision bears on the code, in words
    wrote_line: bool
    advice: str

    def as_json(self) -> dict[str, Any]:
        return self.decision.as_json() | {
            "relation": self.relation,
            "wrote_line": self.wrote_line,
            "recommendation": self.advice,
        }


@dataclass(frozen=True)
class Explanation:
    place: str
    links: list[DecisionLink]  # the line's own decision, then those that stand, then the rest
    commit: Commit | None  # the one that last wrote the line
    damage: list[UnreadableEntry]
    history_gap: HistoryGap | None = None


def why(workspace: Workspace, place: str) -> Explanation:
    path, line = _parse(workspace, place)
    repo, log = workspace.repo, read_log(workspace)
    head = repo.head()
    commit = _blame(workspace, path, line) if line else None
    with checker_for(workspace, Subject(head or repo.empty_tree, head, head, "")) as checker:
        exists = (repo.root / to_os_path(path)).exists()
        if not exists and not is_glob(path) and not checker.past.history.paths_matching(path):
            raise CouncilError(
                f"{path} is not in this repository or its history.", "Check the path."
            )
        names = [path, *_other_names(checker, path)] if log.decisions else []
        links = []
        for decision in log.decisions:
            if relation := _relation(decision, names):
                wrote = bool(
                    commit and decision.change and _delivered(checker, decision, commit.sha)
                )
                latest = decision.latest
                advice = latest.recommendation if latest else decision.summary
                relation = "its change wrote this line" if wrote else relation
                links.append(DecisionLink(decision, relation, wrote, advice))
    links.sort(key=lambda link: (not link.wrote_line, not link.decision.stands))
    return Explanation(
        f"{path}:{line}" if line else path, links, commit, log.damage, history_gap(repo)
    )


def _parse(workspace: Workspace, place: str) -> tuple[str, int | None]:
    """Editors and compilers add a column or a range after the line."""
    numbered = re.fullmatch(r"(.+?):(\d{1,9})(?:[:-]\d+)?", place)
    if numbered and not (workspace.cwd / place).exists():
        return workspace.relative(numbered[1]), max(1, int(numbered[2]))
    return workspace.relative(place), None


def _blame(workspace: Workspace, path: str, line: int) -> Commit | None:
    try:
        sha = last_to_change_line(workspace.repo, path, line)
    except GitError as error:
        if "has only" in error.stderr:
            raise CouncilError(f"{path} has no line {line}.") from None
        if (
            "no such path" not in error.stderr
            and (workspace.repo.root / to_os_path(path)).is_file()
        ):
            workspace.repo.damage_seen = bool(workspace.repo.head())
        return None
    if not sha.strip("0"):
        return None
    commit = read_commits(workspace.repo, "--no-walk", sha)[0]
    subject = WITHHELD if workspace.screen.ignored(path) else workspace.redact(commit.subject)
    return Commit(commit.sha, commit.date, subject, "")


def _other_names(checker: StalenessChecker, path: str) -> list[str]:
    history = checker.past.history
    renamed = [old for old, new in history.renames.items() if matches(path, new)]
    return [*history.former_names(path), *renamed, *filter(None, [history.renames.get(path)])]


def _relation(decision: Decision, names: list[str]) -> str | None:
    verb = "its change touched" if decision.change else "governs" if decision.stands else "is about"
    for pattern in decision.paths:
        for name in names:
            if matches(pattern, name) or matches(name, pattern):
                return f"{verb} {pattern}" + (", since renamed" if name != names[0] else "")
    return None


def _delivered(checker: StalenessChecker, decision: Decision, sha: str) -> bool:
    return any(commit.sha == sha for commit in checker.past.of(decision).delivered_by)
