"""The Action's entry point: picks the work for the event, and writes the runner's files."""

from collections.abc import Mapping
from pathlib import Path

from council.app.pull_request.commands import CommandHandler, parse_command
from council.app.pull_request.context import JobContext
from council.app.pull_request.due_issue import on_schedule
from council.app.pull_request.job import Job, JobResult, reporting
from council.app.pull_request.merge import on_merge
from council.app.pull_request.review import on_push
from council.app.requests import Observer
from council.forges.github.forge import GitHub
from council.forges.github.inputs import read_inputs, read_job
from council.forges.github.payloads import Event, read_event
from council.model.errors import CouncilError
from council.model.text import one_line
from council.render.templates import render

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY")


def run(environ: Mapping[str, str], observer: Observer) -> JobResult:
    if missing := [name for name in _REQUIRED if not environ.get(name)]:
        cause = f"`council github` runs inside GitHub Actions, and {missing[0]} is not set."
        raise CouncilError(cause, "`council init --github` writes the workflow.")
    inputs = read_inputs(environ)
    event = read_event(Path(environ["GITHUB_EVENT_PATH"]))
    job = read_job(environ, inputs, event, observer)
    with reporting(job) as result:
        _dispatch(GitHub(environ, inputs, result.warn), job, result, event)
    _append(environ.get("GITHUB_STEP_SUMMARY"), render("pull_request/summary.md", result=result))
    outputs = (f"{name}={one_line(value)}" for name, value in result.outputs.items())
    _append(environ.get("GITHUB_OUTPUT"), "\n".join(outputs))
    return result


def _dispatch(github: GitHub, job: Job, result: JobResult, event: Event) -> None:
    context = JobContext(github, job, result)
    match name := job.environ["GITHUB_EVENT_NAME"]:
        case "pull_request" | "pull_request_target":
            if not (pull := event.pull_request):
                raise CouncilError(f"The {name} event lacks `pull_request`.")
            if event.action == "closed" and pull.merged:
                on_merge(context, pull.to_pull_request())
            elif "closed" in (event.action, pull.state):
                result.skip("the pull request is closed.")
            else:
                on_push(context, pull.to_pull_request())
        case "issue_comment":
            _on_comment(github, context, event)
        case "schedule" | "workflow_dispatch":
            on_schedule(context)
        case "merge_group":
            result.skip("each pull request was reviewed before it joined the merge queue.")
        case _:
            remedy = "Use pull_request, pull_request_target, issue_comment or schedule."
            raise CouncilError(f"council has nothing to do on a `{name}` event.", remedy)


def _on_comment(github: GitHub, context: JobContext, event: Event) -> None:
    comment, issue, result = event.comment, event.issue, context.result
    if not (comment and issue):
        raise CouncilError("The issue_comment event lacks `comment` or `issue`.")
    command = parse_command(comment.body, comment.author)
    if (
        event.action != "created"
        or not command
        or not comment.author
        or comment.author_type == "Bot"
    ):
        result.skip("this is not a new /council command from a person.")
    elif not github.may_write(command.author):
        result.skip(f"{command.author} has no write permission here.")
    else:
        with result.attempt("The command was not acknowledged."):
            github.acknowledge(comment.id)
        CommandHandler(context, command).run(issue.id, bool(issue.pull_request))


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("ab") as file:
            file.write(f"{text}\n".encode(errors="replace"))
