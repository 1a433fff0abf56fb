"""A scheduled run keeps one issue up to date with the decisions that need another look."""

from council.app.due import DueReport, due
from council.forges.github import comment
from council.forges.github.checkout import RunnerClone
from council.forges.github.job import Job
from council.forges.github.memory import warn_of_other_author
from council.forges.github.payloads import Issue, written_by
from council.model.base import digest
from council.model.text import count

_MARKER = "<!-- council:due "
_TITLE = "Decisions that need another look"


def on_schedule(job: Job) -> None:
    checkout = RunnerClone(job)
    checkout.deepen()
    tip = checkout.tip(checkout.default_branch())
    with checkout.workspace(tip, with_files=True) as workspace:
        report = due(workspace)
    job.result.summary = comment.fitted("due", job.links, report=report)
    job.result.headline = f"{count(len(report.due), 'decision')} due."
    job.result.outputs["verdict"] = "none"
    with job.attempt("The issue was not updated."):
        _update(job, report)


def _update(job: Job, report: DueReport) -> None:
    author = job.inputs.comment_author
    issues = job.github.each(Issue, "/issues", state="all", creator=author, sort="updated")
    own = (each for each in issues if each.pull_request is None)
    issue = next((each for each in own if written_by(each, author, _MARKER)), None)
    causes = sorted(
        (each.decision.id, reason.key) for each in report.due for reason in each.reasons
    )
    marker = f"{_MARKER}{digest(causes)} -->"
    body = f"{marker}\n{job.result.summary}"
    if issue is None:
        if causes:
            created = job.github.write(Issue, "POST", "/issues", title=_TITLE, body=body)
            warn_of_other_author(job, created)
        return
    if not causes and (report.damage or not report.history_known):  # silence then proves nothing
        return
    # An issue that a person closed stays closed until the causes change.
    state = issue.state if (issue.body or "").startswith(marker) else "open" if causes else "closed"
    if (issue.body, issue.state) != (body, state):
        job.github.write(Issue, "PATCH", f"/issues/{issue.number}", body=body, state=state)
