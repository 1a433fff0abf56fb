"""The Action's entry point: picks the work for the event, and writes the runner's files."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

from council.app.pull_request.commands import CommentCommand
from council.app.pull_request.commit import on_merge
from council.app.pull_request.due_issue import on_schedule
from council.app.pull_request.job import Job, JobResult
from council.app.pull_request.review import on_push
from council.app.requests import Observer
from council.forges.github.forge import GitHub
from council.forges.github.inputs import read_job
from council.forges.github.payloads import Event, read_event
from council.model.errors import CouncilError
from council.model.text import one_line
from council.render.templates import render

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY")


def run(environ: Mapping[str, str], observer: Observer) -> JobResult:
    if missing := [name for name in _REQUIRED if not environ.get(name)]:
        cause = f"`council github` runs inside GitHub Actions, and {missing[0]} is not set."
        raise CouncilError(cause, "`council init --github` writes the workflow.")
    event = read_event(Path(environ["GITHUB_EVENT_PATH"]))
    job = read_job(environ, event, observer)
    with job.reporting():
        _dispatch(job, event)
    result = job.result
    _append(environ.get("GITHUB_STEP_SUMMARY"), render("pull_request/summary.md", result=result))
    outputs = (f"{name}={one_line(value)}" for name, value in result.outputs.items())
    _append(environ.get("GITHUB_OUTPUT"), "\n".join(outputs))
    return result


def _dispatch(job: Job, event: Event) -> None:
    match name := job.environ["GITHUB_EVENT_NAME"]:
        case "pull_request" | "pull_request_target":
            if not (pull := event.pull_request):
                raise CouncilError(f"The {name} event lacks `pull_request`.")
            if event.action == "closed" and pull.merged:
                on_merge(job, pull)
            elif "closed" in (event.action, pull.state):
                job.result.skip("the pull request is closed.")
            else:
                on_push(job, pull)
        case "issue_comment":
            _on_comment(job, event)
        case "schedule" | "workflow_dispatch":
            on_schedule(job)
        case "merge_group":
            job.result.skip("each pull request was reviewed before it joined the merge queue.")
        case _:
            remedy = "Use pull_request, pull_request_target, issue_comment or schedule."
            raise CouncilError(f"council has nothing to do on a `{name}` event.", remedy)


def _on_comment(job: Job, event: Event) -> None:
    github, comment, issue = cast(GitHub, job.forge), event.comment, event.issue
    if not (comment and issue):
        raise CouncilError("The issue_comment event lacks `comment` or `issue`.")
    command = CommentCommand.parse(job, issue.id, comment)
    by_a_person = comment.author and comment.author_type != "Bot"
    if not (command and by_a_person and event.action == "created"):
        job.result.skip("this is not a new /council command from a person.")
    elif not github.may_write(command.author):
        job.result.skip(f"{command.author} has no write permission here.")
    else:
        with job.result.attempt("The command was not acknowledged."):
            github.acknowledge(comment.id)
        command.run(on_pull_request=bool(issue.pull_request))


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("ab") as file:
            file.write(f"{text}\n".encode(errors="replace"))
