"""`council why`: the decisions behind a file, a folder or a line."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from council.adrs.sources import Unreadable, WorkTree
from council.app.due import check_for_alerts, checker_for
from council.app.log.line_history import LineEvent, line_events
from council.app.log.removed import read_log_with_removed
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.model.globs import is_glob
from council.model.state import Decision
from council.privacy.screen import WITHHELD
from council.relevance.explain import rule_sentence, why_matched
from council.relevance.focus import Focus, FocusFile
from council.relevance.ranking import Ranked, rank
from council.repo.changes_over_time import BlamedLine, blame_line
from council.repo.gaps import HistoryGap, history_gap
from council.repo.objects import Commit, read_commits
from council.repo.repository import to_os_path
from council.repo.subject import Subject
from council.staleness.checker import StalenessChecker

_NEARBY_LINES = 15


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
    links: list[DecisionLink]  # the line's own decision, then by relevance, with ended ones last
    commit: Commit | None  # the one that last wrote the line
    damage: list[UnreadableEntry]
    history_gap: HistoryGap | None = None
    warnings: Sequence[str] = ()
    history: list[LineEvent] = field(default_factory=list)  # of a line that no decision bears on


def why(workspace: Workspace, place: str, with_history: bool = False) -> Explanation:
    """Finds the decisions behind a file, a folder or a line.

    `with_history` tells a line's history even where decisions bear on it.
    """
    path, line = _parse(workspace, place)
    repo, log = workspace.repo, read_log_with_removed(workspace)
    head = repo.head()
    blamed = blame_line(repo, path, line) if line else None
    commit = _commit_of(workspace, path, blamed) if blamed else None
    with checker_for(workspace, Subject(head or repo.empty_tree, head, head, "")) as checker:
        exists = (repo.root / to_os_path(path)).exists()
        if not exists and not is_glob(path) and not checker.past.history.paths_matching(path):
            raise CouncilError(
                f"{path} is not in this repository or its history.", "Check the path."
            )
        focus = _focus(workspace, checker, path, line)
        ranked = rank(checker.decision_code(log.decisions), focus, log.decisions)
        wants_history = with_history or not ranked
        events = (
            line_events(workspace, checker.past.history, path, blamed)
            if blamed and wants_history
            else []
        )
        wrote = {
            x.decision.id for x in ranked if commit and _delivered(checker, x.decision, commit)
        }
    ranked.sort(key=lambda each: (each.decision.id not in wrote, each.decision.has_ended))
    links = [_link(workspace, each, each.decision.id in wrote) for each in ranked]
    warnings = check_for_alerts(workspace, [link.decision for link in links])
    return Explanation(
        f"{path}:{line}" if line else path,
        links,
        commit,
        log.damage,
        history_gap(repo),
        warnings,
        history=events,
    )


def _parse(workspace: Workspace, place: str) -> tuple[str, int | None]:
    """Editors and compilers add a column or a range after the line."""
    numbered = re.fullmatch(r"(.+?):(\d{1,9})(?:[:-]\d+)?", place)
    if numbered and not (workspace.cwd / place).exists():
        return workspace.relative(numbered[1]), max(1, int(numbered[2]))
    return workspace.relative(place), None


def _commit_of(workspace: Workspace, path: str, blamed: BlamedLine) -> Commit:
    commit = read_commits(workspace.repo, "--no-walk", blamed.sha)[0]
    subject = WITHHELD if workspace.screen.ignored(path) else workspace.redact(commit.subject)
    return commit._replace(subject=subject, body="")


def _focus(workspace: Workspace, checker: StalenessChecker, path: str, line: int | None) -> Focus:
    """Takes a file's text, or the lines around one; of a folder or a glob, only the paths."""
    history = checker.past.history
    if rows := _rows_of(workspace, path):
        if line is None:
            return Focus([FocusFile(path, "\n".join(rows))])
        nearby = rows[max(0, line - 1 - _NEARBY_LINES) : line + _NEARBY_LINES]
        return Focus([FocusFile(path, "".join(rows[line - 1 : line]), "\n".join(nearby))])
    paths = checker.code.paths.matching(path) or history.paths_matching(path) or [path]
    moved = [history.renames.get(each, each) for each in paths if each not in checker.code.files]
    return Focus(paths=list(dict.fromkeys([*paths, *moved])))


def _rows_of(workspace: Workspace, path: str) -> list[str]:
    """Reads a file's lines, if it is a text file that seats may see."""
    with suppress(Unreadable):
        if not workspace.screen.ignored(path):
            return WorkTree(workspace.repo).text(path).split("\n")
    return []


def _link(workspace: Workspace, ranked: Ranked, wrote_line: bool) -> DecisionLink:
    decision, redact = ranked.decision, workspace.redact
    relation = "its change wrote this line" if wrote_line else why_matched(ranked, redact)
    advice = decision.latest.recommendation if decision.latest else rule_sentence(ranked, redact)
    return DecisionLink(decision, relation, wrote_line, advice or "")


def _delivered(checker: StalenessChecker, decision: Decision, commit: Commit) -> bool:
    commits = checker.past.of(decision).delivered_by if decision.change else []
    return any(each.sha == commit.sha for each in commits)
