"""The Action's entry point: picks the work for the event, and writes the runner's files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from council.app.requests import Observer
from council.forges.github.checkout import RunnerClone
from council.forges.github.job import Job, JobResult
from council.forges.github.policy import pull_filter
from council.model.errors import CouncilError
from council.model.text import one_line
from council.render.templates import render


def run(environ: Mapping[str, str], observer: Observer) -> JobResult:
    job = Job(environ, observer)
    try:
        _dispatch(job)
    except CouncilError as error:
        job.result.outputs["verdict"] = "none"
        job.result.fail(str(error), error.exit_code)
    warnings = [job.redact(each) for each in job.result.warnings]
    result = replace(job.result, warnings=warnings, failure=job.redact(job.result.failure))
    _append(environ.get("GITHUB_STEP_SUMMARY"), render("github/summary.md", result=result))
    outputs = (f"{name}={one_line(value)}" for name, value in result.outputs.items())
    _append(environ.get("GITHUB_OUTPUT"), "\n".join(outputs))
    return result


def _dispatch(job: Job) -> None:
    """Each kind of work is imported only for its event, since a push is waited for."""
    match job.event_name:
        case "pull_request" | "pull_request_target":
            _on_pull_request(job)
        case "issue_comment":
            from council.forges.github.commands import on_comment

            on_comment(job)
        case "schedule" | "workflow_dispatch":
            from council.forges.github.due_issue import on_schedule

            on_schedule(job)
        case "merge_group":
            job.skip("each pull request was reviewed before it joined the merge queue.")
        case other:
            remedy = "Use pull_request, pull_request_target, issue_comment or schedule."
            raise CouncilError(f"council has nothing to do on a `{other}` event.", remedy)


def _on_pull_request(job: Job) -> None:
    if not (pull := job.event.pull_request):
        raise CouncilError(f"The {job.event_name} event lacks `pull_request`.")
    if pull.state == "closed" or job.event.action == "closed":
        from council.forges.github.landing import on_close

        on_close(job, pull)
    elif reason := pull_filter(job.inputs, pull):
        job.skip(reason)
    else:
        from council.forges.github.review import open_review

        with open_review(job, RunnerClone(job), pull) as review:
            review.on_push()


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("ab") as file:
            file.write(f"{text}\n".encode(errors="replace"))
