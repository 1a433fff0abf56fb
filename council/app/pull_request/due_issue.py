"""Keeps one issue up to date with the decisions that need another look."""

from council.app.due import DueReport, due
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.forge import Forge
from council.app.pull_request.job import Job
from council.model.base import digest
from council.model.text import count
from council.repo.subject import commit_subject

_MARKER = "<!-- council:due "
_TITLE = "Decisions that need another look"


def on_schedule(job: Job) -> None:
    result, clone = job.result, RunnerClone(job)
    tip = clone.remote.tip(clone.default_branch(), refresh=job.clone_is_reused)
    with clone.workspace(tip) as workspace:
        report = due(workspace.at(tip, code=commit_subject(workspace.repo, None, tip)))
    result.summary = job.render("due", report=report)
    result.headline = f"{count(len(report.due), 'decision')} due."
    result.outputs["verdict"] = "none"
    with result.attempt("The issue was not updated."):
        _update(job.forge, report, result.summary)


def _update(forge: Forge, report: DueReport, text: str) -> None:
    issue = next((each for each in forge.issues() if each.is_marked(forge.account, _MARKER)), None)
    causes = sorted(
        (each.decision.id, reason.key) for each in report.due for reason in each.reasons
    )
    marker = f"{_MARKER}{digest(causes)} -->"
    body = f"{marker}\n{text}"
    if issue is None:
        if causes:
            forge.add_issue(_TITLE, body)
        return
    if not causes and (report.damage or not report.history_known):  # silence then proves nothing
        return
    # An issue that a person closed stays closed until the causes change.
    is_open = issue.open if issue.body.startswith(marker) else bool(causes)
    if (issue.body, issue.open) != (body, is_open):
        forge.edit_issue(issue.id, body, is_open)
