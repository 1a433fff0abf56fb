"""Builds the evidence pack."""

from council.evidence.added import added_items
from council.evidence.budget import fit
from council.evidence.changes import diff_item, unreadable
from council.evidence.inquiry import Inquiry
from council.evidence.kinds import is_source
from council.model.errors import CouncilError
from council.model.evidence import Anchor, Evidence, Omission, Pack, file_lines, numbered
from council.repo.diff import FileChange, patch_fingerprint, read_changes
from council.repo.objects import list_tree, read_blobs, read_commits
from council.repo.repository import Repository, decode, native
from council.repo.subject import untracked_paths

_BRANCH_COMMITS = 20
_READMES = ("README.md", "README.rst", "README.txt", "README", "readme.md", "Readme.md")


def collect(repo: Repository, inquiry: Inquiry) -> Pack:
    subject, on_change = inquiry.subject, inquiry.question is None
    changes = (
        read_changes(repo, subject.base, subject.tree, inquiry.records) if inquiry.with_diff else []
    )
    if on_change and not changes:
        remedy = "Name another base with --base, `git add` new files, or ask a question."
        raise CouncilError(f"There is no change {subject.label}.", remedy)
    diffs = [diff_item(change) for change in changes]
    added = [*inquiry.given, *added_items(repo, inquiry)]
    items = [*diffs, *added] if on_change else [*added, *diffs]
    items += _branch_commits(repo, inquiry) if changes else _readme(repo, inquiry)
    kept, omitted = fit([_redacted(item, inquiry) for item in items], inquiry.window, on_change)
    omitted += filter(None, map(unreadable, changes))
    if on_change and subject.in_worktree:
        omitted += _untracked(repo, inquiry)
    return Pack(
        items=[item.model_copy(update={"id": f"E{n}"}) for n, item in enumerate(kept, 1)],
        anchor=_anchor(inquiry, changes),
        omitted=omitted,
    )


def _redacted(item: Evidence, inquiry: Inquiry) -> Evidence:
    text, title = inquiry.redact(item.text, item.path), inquiry.redact(item.title)
    return item.model_copy(update={"text": text, "title": title})


def _anchor(inquiry: Inquiry, changes: list[FileChange]) -> Anchor:
    subject = inquiry.subject
    return Anchor(
        base=subject.base,
        head=subject.head,
        tree=subject.tree,
        branch=subject.branch,
        patch=patch_fingerprint(changes) if changes else None,
        files=[change.anchored for change in changes],
    )


def _branch_commits(repo: Repository, inquiry: Inquiry) -> list[Evidence]:
    subject = inquiry.subject
    if not subject.base or subject.base == subject.head:
        return []
    selection = (f"-{_BRANCH_COMMITS}", "--no-merges", f"{subject.base}..{subject.head}")
    commits = read_commits(repo, *selection, "--", f":(exclude,literal){native(inquiry.records)}")
    return [
        Evidence(
            kind="commit",
            title=commit.subject,
            why="a commit on this branch",
            commit=commit.sha,
            text=f"{commit.subject}\n\n{commit.body}".strip(),
        )
        for commit in reversed(commits)
    ]


def _readme(repo: Repository, inquiry: Inquiry) -> list[Evidence]:
    found = [
        file for file in list_tree(repo, inquiry.subject.tree, *_READMES).values() if file.regular
    ]
    return [
        Evidence(
            kind="readme",
            title=file.path,
            why="says what the project is",
            path=file.path,
            blob=file.blob,
            text=numbered(file_lines(decode(content))),
        )
        for file in found[:1]
        if file.path not in inquiry.files
        for _, content in read_blobs(repo, [file.blob])
    ]


def _untracked(repo: Repository, inquiry: Inquiry) -> list[Omission]:
    return [
        Omission(what=path, reason="untracked", unread="untracked")
        for path in untracked_paths(repo)
        if is_source(path) and path not in inquiry.files
    ]
