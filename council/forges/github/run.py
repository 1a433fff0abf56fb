"""The Action's entry point: picks the work for the event, and writes the runner's files.

action.yml passes each input as `INPUT_*`.
"""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from pydantic import AliasPath, Field, ValidationError

from council.app.pull_request.commands import CommentCommand
from council.app.pull_request.commit import on_merge
from council.app.pull_request.due_issue import on_schedule
from council.app.pull_request.job import Job, JobOptions, JobResult, Remedies, split_list
from council.app.pull_request.push import on_push
from council.app.requests import Observer
from council.forges.github.forge import Comment, GitHub, Issue, Pull
from council.model.base import Model
from council.model.errors import CouncilError
from council.model.text import one_line
from council.render.templates import render

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY")
# These inputs are council's own settings under another name.
_SETTINGS = {"SEATS": "COUNCIL_PANEL", "CHAIR": "COUNCIL_CHAIR", "MAX_COST": "COUNCIL_MAX_COST"}
_REMEDIES = Remedies(
    no_checkout="Run actions/checkout before council.",
    no_history="Give actions/checkout `fetch-depth: 0` and no `filter`.",
    no_key="Pass it as a secret under `env`.",
    no_push="It needs `contents: write`.",
    no_push_from_fork="To commit it, handle `closed` under `pull_request_target`.",
)
_DEPENDABOT_REMEDIES = replace(
    _REMEDIES,
    no_key="A run that Dependabot starts gets only Dependabot's secrets, so add it there too.",
)
_FORK = "GitHub gives no secrets to a pull request from a fork."


class Inputs(JobOptions):
    comment_author: str = "github-actions[bot]"


class Event(Model):
    action: str = ""
    before: str | None = None  # the previous head, on a push to a pull request
    pull_request: Pull | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    default_branch: str = Field("", validation_alias=AliasPath("repository", "default_branch"))
    sender: str = Field("", validation_alias=AliasPath("sender", "login"))


def run(environ: Mapping[str, str], observer: Observer) -> JobResult:
    if missing := [name for name in _REQUIRED if not environ.get(name)]:
        cause = f"`council github` runs inside GitHub Actions, and {missing[0]} is not set."
        raise CouncilError(cause, "`council init --github` writes the workflow.")
    event = _read_event(Path(environ["GITHUB_EVENT_PATH"]))
    job = _read_job(environ, event, observer)
    with job.reporting():
        _dispatch(job, event)
    result = job.result
    _append(environ.get("GITHUB_STEP_SUMMARY"), render("pull_request/summary.md", result=result))
    outputs = (f"{name}={one_line(value)}" for name, value in result.outputs.items())
    _append(environ.get("GITHUB_OUTPUT"), "\n".join(outputs))
    return result


def _read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its start"
        raise CouncilError(f"The event cannot be read at `{place}`: {problem['msg']}.") from None


def _read_job(environ: Mapping[str, str], event: Event, observer: Observer) -> Job:
    inputs = Inputs.read(environ, "INPUT_", lambda name: f"input `{name.replace('_', '-')}`")
    result = JobResult()
    github = GitHub(environ, inputs.comment_author, result.warn)
    on_test_merge = environ["GITHUB_EVENT_NAME"] == "pull_request"
    from_fork = event.pull_request and event.pull_request.from_fork
    # After an edit, the test merge may still be with the former base branch.
    merge_is_current = on_test_merge and event.action != "edited"
    by_dependabot = environ.get("GITHUB_ACTOR") == "dependabot[bot]"
    return Job(
        forge=github,
        result=result,
        options=inputs,
        remedies=_DEPENDABOT_REMEDIES if by_dependabot else _REMEDIES,
        observer=observer,
        environ=_with_settings(environ),
        folder=Path(environ.get("GITHUB_WORKSPACE") or "."),
        temp=Path(environ.get("RUNNER_TEMP") or tempfile.mkdtemp(prefix="council-")),
        server_url=github.server_url,
        git_login=f"x-access-token:{github.token}" if github.token else "",
        actor=event.sender,
        # A scheduled run's event may not name the repository, but it runs on the default branch.
        default_branch=event.default_branch or environ.get("GITHUB_REF_NAME", ""),
        previous_head=event.before or "",
        test_merge=environ.get("GITHUB_SHA", "") if merge_is_current else "",
        secrets_withheld=_FORK if on_test_merge and from_fork else "",
    )


def _with_settings(environ: Mapping[str, str]) -> dict[str, str]:
    """Adds the inputs that are settings to the environment, under their `COUNCIL_*` names."""
    given = {variable: environ.get(f"INPUT_{name}", "") for name, variable in _SETTINGS.items()}
    return {**environ, **{key: ",".join(split_list(text)) for key, text in given.items() if text}}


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
