"""Commits as evidence: reverts, the authors of the touched lines, fixes and precedents."""

from council.evidence.collectors.provenance import Origin
from council.evidence.collectors.reverts import Revert
from council.evidence.context import CollectorContext
from council.history import PastCommit, messages
from council.model.evidence import Evidence, Omission
from council.model.text import clip, count
from council.repo.gaps import history_gap, skipping_unreadable_history
from council.repo.objects import read_commits
from council.repo.repository import excluding
from council.repo.subject import paths_touched
from council.source.kinds import generated_kind, role

_BRANCH_COMMITS = 12
_ORIGINS = 5
_PRECEDENTS = 4
_CLOSE_ENOUGH = 0.3
_REVERT_LINES = 24
_RECENT = 30
_FILES = 8
_MOST_EXCLUSIONS = 200


def revert_item(context: CollectorContext, revert: Revert) -> Evidence:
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


def origin_items(context: CollectorContext, origins: list[Origin]) -> list[Evidence]:
    by_commit: dict[PastCommit, list[Origin]] = {}
    for origin in origins:
        if _visible(context, origin.commit):
            by_commit.setdefault(origin.commit, []).append(origin)
    items = []
    for commit, written in list(by_commit.items())[:_ORIGINS]:
        places = "; ".join(map(_place, written[:3]))
        text = f"{_message(context, commit, 700)}\n\nThis commit wrote {places}."
        items.append(_item(context, "origin", commit, f"wrote {places}", text))
    return items


def precedent_items(
    context: CollectorContext, matches: list[tuple[PastCommit, float]]
) -> list[Evidence]:
    """A revert on the topic goes first: it is what a newcomer would not know."""
    least = max([_CLOSE_ENOUGH, *(0.6 * share for _, share in matches[:1])])
    close = [commit for commit, share in matches if share >= least and _visible(context, commit)]
    chosen = [*[commit for commit in close if commit.is_revert][:2], *close]
    items = []
    for commit in list(dict.fromkeys(chosen))[:_PRECEDENTS]:
        paths = [path for path in commit.paths if not context.was_ignored(path)]
        files = ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")
        text = f"{_message(context, commit, 600)}\n\nIt changed {files}."
        kind, noun = ("revert", "revert") if commit.is_revert else ("precedent", "commit")
        items.append(_item(context, kind, commit, f"a past {noun} on this topic", text))
    return items


def branch_commits(context: CollectorContext) -> tuple[list[Evidence], list[Omission]]:
    subject = context.subject
    if subject.base in (None, subject.head):
        return [], []
    hidden = sorted(filter(context.ignored, paths_touched(context.repo, subject, context.records)))
    if len(hidden) > _MOST_EXCLUSIONS:
        return [], []
    excluded = [excluding(path) for path in (context.records, *hidden)]
    selection = ("-200", "--no-merges", "--topo-order", f"{subject.base}..{subject.head}")
    commits = []
    with skipping_unreadable_history(context.repo):
        commits = read_commits(context.repo, *selection, "--", *excluded)
    items = []
    for commit in reversed(commits[:_BRANCH_COMMITS]):
        title, body = map(context.redact, messages.split(f"{commit.subject}\n{commit.body}"))
        text = _shortened(f"{title}\n\n{body}".strip(), 900)
        why = "a commit on this branch"
        items.append(
            Evidence(kind="commit", title=clip(title, 120), why=why, commit=commit.sha, text=text)
        )
    earlier = Omission(what="earlier commit messages on this branch", reason="there are many")
    return items, [earlier] * (len(commits) > _BRANCH_COMMITS)


def fix_record(context: CollectorContext) -> list[Evidence]:
    """How often the touched files have needed fixing. A shallow clone cannot tell."""
    found = []
    for change in context.visible_changes[:100] if context.history.complete else ():
        if (
            change.before
            and role(change.path) in ("source", "config")
            and not generated_kind(change.path)
        ):
            lineage = context.history.lineage(change.old_path or change.path)
            recent = list(dict.fromkeys(touch.commit for touch in lineage))[:_RECENT]
            commits = [commit for commit in recent if _visible(context, commit)]
            if fixes := [commit for commit in commits if commit.is_fix or commit.is_revert]:
                found.append((len(fixes), change.path, commits, fixes[0]))
    rows = [
        f"{path}: {fixes} of its last {count(len(commits), 'commit')} (since {commits[-1].date}) "
        f"fixed or reverted something, most recently {last.sha[:10]} on {last.date}: "
        f"{clip(context.redact(last.subject), 80)}"
        for fixes, path, commits, last in sorted(found, reverse=True)[:_FILES]
    ]
    title, why = "How fix-prone the changed files are", "counted from commit subjects"
    return [Evidence(kind="fixes", title=title, why=why, text="\n".join(rows))] if rows else []


def unknown_history(context: CollectorContext) -> list[Omission]:
    if not (gap := history_gap(context.repo)):
        return []
    what = "older history" if gap.hides_commits else "the content of old commits"
    return [Omission(what=what, reason=f"unknown, as {gap.cause}")]


def _visible(context: CollectorContext, commit: PastCommit) -> bool:
    """A commit to ignored files alone is about them."""
    return not commit.paths or not all(map(context.was_ignored, commit.paths))


def _place(origin: Origin) -> str:
    removed = [line for line in origin.lines if line.mark == "-"]
    numbers = ", ".join(str(line.number) for line in (removed or origin.lines)[:4])
    which = "removed" if removed else "neighbouring"
    return f"the {which} line{'s' * (',' in numbers)} {numbers} of {origin.path}"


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
