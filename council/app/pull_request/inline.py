"""Puts findings on their lines of the diff."""

from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import Job
from council.app.pull_request.state import CommentState
from council.app.pull_request.text import render_within_limit
from council.model.comparison import same_problem
from council.model.entry import Entry
from council.repo.diff import lines_in_hosted_diff
from council.repo.repository import Repository

_MOST_A_PUSH = 10
_MOST_REMEMBERED = 200


def post_inline(
    job: Job, base_repo: Repository, pull: PullRequest, entry: Entry, state: CommentState
) -> list[str]:
    """Posts each serious, verified finding once. Returns the fingerprints of all posted.

    `base_repo` is the base branch's work tree, whose attributes are trusted.
    """
    before = state.last.findings if state.last else []
    posted = [each for each in before if each.fingerprint in state.inlined]
    inlined, new = list(state.inlined), []
    for each in entry.verdict.findings:
        if each.fingerprint in inlined or any(same_problem(each, other) for other in posted):
            inlined.append(each.fingerprint)  # it may have been reworded since
        elif each.serious and each.status in ("confirmed", "raised") and each.citation.verified:
            new.append(each)
    # One line outside the diff would make the forge refuse them all.
    lines = lines_in_hosted_diff(base_repo, entry.meta.anchor) if new else {}
    cited = ((x, lines.get((x.citation.path, x.citation.side, x.citation.line))) for x in new)
    if placed := [(each, line) for each, line in cited if line][:_MOST_A_PUSH]:
        texts = [(line, render_within_limit("inline", job, finding=each)) for each, line in placed]
        consequence = "The inline comments were not posted; the main comment has them all."
        with job.result.attempt(consequence):
            job.forge.add_line_comments(pull.number, entry.meta.anchor, texts)
            inlined += [each.fingerprint for each, _ in placed]
    return list(dict.fromkeys(inlined))[-_MOST_REMEMBERED:]
