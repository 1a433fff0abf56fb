"""Renders comments, issues and summaries, within a size that every forge accepts."""

from typing import NamedTuple

from council.app.deliberate.verdicts import vanished
from council.app.pull_request.job import Job
from council.app.pull_request.state import CommentState, VerdictSummary
from council.app.workspace import Workspace
from council.model.comparison import FindingChange, compare_findings
from council.model.entry import Entry
from council.render.templates import render
from council.repo.source_tree import SourceTree

# The strictest forge allows 65,536 characters. The rest is for the hidden state and the footer.
_MOST_CHARS = 46_000
_FOOTER = "\n\n<sub>"


class Room(NamedTuple):
    """How much of each list, and of each piece of text, is shown."""

    items: int
    chars: int


_ROOMS = (Room(40, 1000), Room(15, 400), Room(6, 160), Room(2, 80), Room(1, 40))


def finding_changes(
    workspace: Workspace, last: VerdictSummary | None, entry: Entry
) -> list[FindingChange] | None:
    """Compares an entry with the verdict in the comment. None if they cannot be compared."""
    repo, tree = workspace.repo, entry.meta.anchor.tree
    if not last or last.entry == entry.meta.id or not (tree and repo.resolve(tree, "tree")):
        return None
    gone = vanished(SourceTree(repo, tree, workspace.settings.records), last.findings)
    return compare_findings(last.findings, entry.verdict, gone)


def render_within_limit(template: str, job: Job, **context: object) -> str:
    """Renders ever shorter versions until one fits, so that a cut never breaks the Markdown."""
    context |= {"forge": job.forge, "remedies": job.remedies}
    for room in _ROOMS:
        text = render(f"pull_request/{template}.md", room=room, **context)
        if len(text) <= _MOST_CHARS:
            break
    return text


def with_footer(text: str, job: Job, state: CommentState, commit: str | None) -> str:
    """Adds a footer, which a later run can replace. `commit` is one that holds the record."""
    artifact = "path" in job.result.outputs
    footer = render_within_limit("footer", job, now=state, commit=commit, artifact=artifact)
    return f"{text}{_FOOTER}{footer}</sub>"


def without_footer(text: str) -> str:
    return text.rpartition(_FOOTER)[0] or text
