"""Serious verified findings as comments on their lines, each at most once."""

from council.forges.github.job import Job
from council.forges.github.memory import CommentState
from council.forges.github.payloads import Comment
from council.model.comparison import same_problem
from council.model.entry import Entry
from council.model.evidence import Anchor
from council.model.synthesis import PooledFinding
from council.render.templates import render
from council.repo.diff import parse_changes
from council.repo.repository import Repository, decode

_MOST_A_PUSH = 10
_MOST_REMEMBERED = 200


def post_inline(
    job: Job, repo: Repository, number: int, entry: Entry, memory: CommentState
) -> list[str]:
    """The fingerprints of every finding that now has a comment."""
    before = memory.last.findings if memory.last else []
    posted = [each for each in before if each.fingerprint in memory.inlined]
    inlined, new = list(memory.inlined), []
    for each in entry.verdict.findings:
        if each.fingerprint in inlined or any(same_problem(each, other) for other in posted):
            inlined.append(each.fingerprint)  # it may have been reworded since
        elif each.serious and each.status in ("confirmed", "raised") and each.citation.verified:
            new.append(each)
    lines = _lines_in_diff(repo, entry.meta.anchor) if new else set()
    new = [f for f in new if (f.citation.path, f.citation.side, f.citation.line) in lines]
    if new := new[:_MOST_A_PUSH]:
        with job.attempt("The inline comments were not posted; the main comment has them all."):
            job.github.write(
                Comment,
                "POST",
                f"/pulls/{number}/reviews",
                commit_id=entry.meta.anchor.head,
                event="COMMENT",
                body="Council's serious findings, on their lines. Its comment has the verdict.",
                comments=[_comment(each) for each in new],
            )
            inlined += [each.fingerprint for each in new]
    return list(dict.fromkeys(inlined))[-_MOST_REMEMBERED:]


def _lines_in_diff(repo: Repository, anchor: Anchor) -> set[tuple[str | None, str, int | None]]:
    """As GitHub shows the diff, with less context than the panel had. One miss loses a review."""
    options = ("-r", "-z", "-M", "--raw", "-p", "-U3", "--no-ext-diff", "--no-textconv")
    changes = parse_changes(
        decode(repo.run("diff-tree", *options, f"{anchor.base}", f"{anchor.tree}"))
    )
    return {
        (change.path, "old" if line.mark == "-" else "new", line.number)
        for change in changes
        for hunk in change.hunks
        for line in hunk.lines
    }


def _comment(finding: PooledFinding) -> dict[str, object]:
    citation = finding.citation
    return {
        "path": citation.path,
        "line": citation.line,
        "side": "LEFT" if citation.side == "old" else "RIGHT",
        "body": render("github/inline.md", finding=finding),
    }
