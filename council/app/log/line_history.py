"""What git says about one line: the commit that wrote it, why, and any revert."""

from dataclasses import asdict, dataclass
from typing import Any

from council.app.workspace import Workspace
from council.history import History, PastCommit
from council.history.messages import merged_numbers, reverted_numbers, stated_reason
from council.model.text import clip
from council.privacy.screen import WITHHELD
from council.repo.changes_over_time import BlamedLine, files_changing_text, line_history
from council.repo.gaps import skipping_unreadable_history

_LONGEST_REASON = 600
_MOST_REVERTS = 3
_SHORTEST_TRACED = 8  # a shorter line, such as a brace, is found all over a file


@dataclass(frozen=True)
class LineEvent:
    what: str  # what the commit did, such as "Written" or "Put back"
    commit: str
    date: str
    subject: str
    reason: str  # the body of its message
    is_revert: bool

    @property
    def headline(self) -> str:
        return f"{self.what} by {self.commit[:10]} on {self.date}: {self.subject}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def line_events(
    workspace: Workspace, history: History, path: str, blamed: BlamedLine
) -> list[LineEvent]:
    """The commit that last wrote the line, and then the others that matter, newest first."""
    if not (writer := history.commit(blamed.sha)):
        return []
    others = dict.fromkeys(_reverts_of(history, path, writer), "Its commit was partly reverted")
    if not workspace.repo.partial:  # there, every old version would be a fetch
        with skipping_unreadable_history(workspace.repo):
            others |= _earlier(workspace, history, path, blamed, writer)
    found = [(writer, "Last written"), *sorted(others.items(), reverse=True)]
    return [_event(workspace, history, path, commit, what) for commit, what in found]


def _reverts_of(history: History, path: str, writer: PastCommit) -> list[PastCommit]:
    """Later reverts in the file that name the line's commit, although the line is still there."""
    numbers = merged_numbers(writer.subject, history.body(writer))

    def names_it(revert: PastCommit) -> bool:
        if revert.reverts:
            return writer.sha.startswith(revert.reverts)
        return bool(numbers & reverted_numbers(revert.subject, history.body(revert)))

    later = {touch.commit for touch in history.lineage(path) if touch.commit > writer}
    return sorted(filter(names_it, (each for each in later if each.is_revert)))[-_MOST_REVERTS:]


def _earlier(
    workspace: Workspace, history: History, path: str, blamed: BlamedLine, writer: PastCommit
) -> dict[PastCommit, str]:
    """The line's earlier reverts. If a revert wrote it, also what that undid, and its origin."""
    repo, found = workspace.repo, {}
    if not any(touch.commit.is_revert for touch in history.lineage(path)):
        return {}
    edits = line_history(repo, blamed.sha, blamed.path, blamed.line)
    same_text = []  # finds a line that was deleted and came back, where following the line ends
    if len(text := blamed.text.strip()) >= _SHORTEST_TRACED:
        same_text = files_changing_text(repo, blamed.sha, [path, *history.former_names(path)], text)
    if writer.is_revert:
        if undone := history.commit(writer.reverts or ""):
            found[undone] = "The reverted change was made"
        if same_text and (origin := history.commit(same_text[-1])):
            found[origin] = "First written"
    commits = {each for each in map(history.commit, {*edits, *same_text}) if each}
    reverts = sorted(each for each in commits - {writer} if each.is_revert)[-_MOST_REVERTS:]
    found |= dict.fromkeys(reverts, "An earlier change to it was reverted")
    return {commit: what for commit, what in found.items() if commit != writer}


def _event(
    workspace: Workspace, history: History, path: str, commit: PastCommit, what: str
) -> LineEvent:
    subject, reason = WITHHELD, ""
    if not workspace.screen.ignored(path):
        subject = workspace.redact(commit.subject)
        reason = clip(workspace.redact(stated_reason(history.body(commit))), _LONGEST_REASON)
    return LineEvent(what, commit.sha, commit.date, subject, reason, commit.is_revert)
