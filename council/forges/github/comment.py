"""The text of comments, issues and summaries, always within GitHub's size limit."""

from dataclasses import dataclass
from typing import NamedTuple

from council.app.deliberate.verdicts import vanished
from council.app.workspace import Workspace
from council.forges.github.job import Links
from council.forges.github.memory import CommentState, VerdictSummary
from council.model.comparison import FindingChange, compare_findings
from council.model.entry import Entry
from council.render.templates import render
from council.repo.source_tree import SourceTree

# GitHub allows 65,536 characters. The rest is for the hidden memory and the footer.
_MOST_CHARS = 46_000
_FOOTER = "\n\n<sub>"


class Room(NamedTuple):
    """How much of each list, and of each piece of text, is shown."""

    items: int
    chars: int


_ROOMS = (Room(40, 1000), Room(15, 400), Room(6, 160), Room(2, 80), Room(1, 40))


@dataclass(frozen=True)
class Since:
    """A verdict against the one on the previous push."""

    commit: str | None
    verdict: str
    findings: list[FindingChange]


def since(workspace: Workspace, last: VerdictSummary | None, entry: Entry) -> Since | None:
    """From the comment's memory, so that it outlives the artifact."""
    tree = entry.meta.anchor.tree
    if (
        last is None
        or last.entry == entry.meta.id
        or not (tree and workspace.repo.resolve(tree, "tree"))
    ):
        return None
    gone = vanished(SourceTree(workspace.repo, tree, workspace.settings.records), last.findings)
    changes = compare_findings(last.findings, entry.verdict.findings, gone)
    return Since(last.reviewed, last.verdict, changes)


def fitted(template: str, links: Links, **context: object) -> str:
    """Shorter and shorter renderings until one fits, so that a cut never breaks the Markdown."""
    for room in _ROOMS:
        text = render(f"github/{template}.md", links=links, room=room, **context)
        if len(text) <= _MOST_CHARS:
            break
    return text


def signed(text: str, links: Links, now: CommentState, commit: str | None, artifact: bool) -> str:
    """With a footer, which a later run can replace while it keeps the rest.

    `commit` is one that holds the record; `artifact` says whether this run's artifact does.
    """
    footer = render("github/footer.md", links=links, now=now, commit=commit, artifact=artifact)
    return f"{text}{_FOOTER}{footer}</sub>"


def unsigned(text: str) -> str:
    return text.rpartition(_FOOTER)[0] or text
