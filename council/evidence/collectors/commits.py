"""Commits as evidence: reverts, the origins of removed lines, and precedents."""

from collections.abc import Iterator

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.past.provenance import Origin
from council.evidence.past.reverts import Revert
from council.evidence.related.to_question import QuestionSearch
from council.history import PastCommit, messages
from council.model.evidence import Evidence, Omission
from council.model.text import clip
from council.source.kinds import generated_kind

_BRANCH_COMMITS = 12
_LATEST_COMMITS = 3
_ORIGINS = 3
_PRECEDENTS = 4
_CLOSE_ENOUGH = 0.3
_REVERT_LINES = 24


def closest_revert(context: CollectorContext) -> list[Evidence]:
    return [_revert_item(context, revert) for revert in context.reverts[:1]]


def all_reverts(context: CollectorContext) -> list[Evidence]:
    return [_revert_item(context, revert) for revert in context.reverts]


def _revert_item(context: CollectorContext, revert: Revert) -> Evidence:
    """The revert's reason and lines, with the message of the commit that it undid."""
    text = _message(context, revert.commit, 1_200)
    undone = context.history.commit(revert.commit.reverts or "")
    if undone and _visible(context, undone):
        text += f"\n\nIt undid {_message(context, undone, 400)}"
    rows = []
    for path, lines in revert.lines.items():
        if not (context.was_ignored(path) or context.private(path) or generated_kind(path)):
            bare = context.redact("\n".join(line[1:] for line in lines), path).split("\n")
            marked = zip(lines, bare, strict=False)
            rows += [f"{path}:", *(f"{line[0]} {clip(row, 160)}" for line, row in marked)]
    if rows and not revert.same:
        more = [f"[and {len(rows) - _REVERT_LINES} more lines]"] * (len(rows) > _REVERT_LINES)
        text += "\n\nWhat it did:\n" + "\n".join([*rows[:_REVERT_LINES], *more])
    why = f"tried before: it undid {'this' if revert.same else 'a similar'} change"
    return _item(context, "revert", revert.commit, why, text)


def origin_commits(context: CollectorContext) -> list[Evidence]:
    """Shows the commits that wrote the removed lines, where their messages say something."""
    by_commit: dict[PastCommit, list[Origin]] = {}
    for origin in context.origins:
        if (
            origin.removed
            and _visible(context, origin.commit)
            and _explains(context, origin.commit)
        ):
            by_commit.setdefault(origin.commit, []).append(origin)
    items = []
    for commit, written in list(by_commit.items())[:_ORIGINS]:
        places = "; ".join(map(_place, written[:3]))
        text = f"{_message(context, commit, 700)}\n\nThis commit wrote {places}."
        items.append(_item(context, "origin", commit, f"wrote {places}", text))
    return items


def precedents(context: CollectorContext) -> Iterator[Evidence]:
    """Shows past commits on a question's topic. Reverts go first, as they are the least known."""
    if not isinstance(context.search, QuestionSearch):
        return
    matches = context.search.precedents
    least = max([_CLOSE_ENOUGH, *(0.6 * share for _, share in matches[:1])])
    close = [commit for commit, share in matches if share >= least and _visible(context, commit)]
    chosen = [*[commit for commit in close if commit.is_revert][:2], *close]
    for commit in list(dict.fromkeys(chosen))[:_PRECEDENTS]:
        paths = [path for path in commit.paths if not context.was_ignored(path)]
        files = ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")
        text = f"{_message(context, commit, 600)}\n\nIt changed {files}."
        kind, noun = ("revert", "revert") if commit.is_revert else ("precedent", "commit")
        yield _item(context, kind, commit, f"a past {noun} on this topic", text)


def latest_branch_commits(context: CollectorContext) -> list[Evidence]:
    """The author's last messages explain a change, but matter little to a question."""
    return [] if context.question else branch_items(context, _LATEST_COMMITS)


def all_branch_commits(context: CollectorContext) -> Iterator[Evidence | Omission]:
    yield from branch_items(context)
    if len(context.branch_commits) > _BRANCH_COMMITS:
        yield Omission(what="earlier commit messages on this branch", reason="there are many")


def branch_items(context: CollectorContext, most: int = _BRANCH_COMMITS) -> list[Evidence]:
    """The messages of the branch's newest commits, in the order they were made."""
    items = []
    for commit in reversed(context.branch_commits[:most]):
        title, body = map(context.redact, messages.split(f"{commit.subject}\n{commit.body}"))
        text = _shortened(f"{title}\n\n{body}".strip(), 900)
        why = "a commit on this branch"
        items.append(
            Evidence(kind="commit", title=clip(title, 120), why=why, commit=commit.sha, text=text)
        )
    return items


def _visible(context: CollectorContext, commit: PastCommit) -> bool:
    """Whether seats may see a commit: not if it touched only ignored files."""
    return not commit.paths or not all(map(context.was_ignored, commit.paths))


def _explains(context: CollectorContext, commit: PastCommit) -> bool:
    """Whether a commit's message may say why a line was written. A sweeping commit's cannot."""
    body = context.history.body(commit)
    return commit.is_focused and messages.says_something(commit.subject, body)


def _place(origin: Origin) -> str:
    numbers = ", ".join(str(line.number) for line in origin.removed[:4])
    return f"the removed line{'s' * (',' in numbers)} {numbers} of {origin.path}"


def _message(context: CollectorContext, commit: PastCommit, limit: int) -> str:
    message = context.redact(f"{commit.subject}\n\n{context.history.body(commit)}".strip())
    return f"{commit.sha[:10]}, {commit.date}: {_shortened(message, limit)}"


def _shortened(message: str, limit: int) -> str:
    return message if len(message) <= limit else f"{message[:limit]} [cut by council]"


def _item(
    context: CollectorContext, kind: str, commit: PastCommit, why: str, text: str
) -> Evidence:
    title = clip(context.redact(commit.subject), 120)
    cut = "[cut by council]" in text
    return Evidence(kind=kind, title=title, why=why, commit=commit.sha, text=text, cut=cut)
