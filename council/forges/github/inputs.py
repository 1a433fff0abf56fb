"""Reads what the runner gives the Action. action.yml passes each input as `INPUT_*`."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from council.app.pull_request.job import Job, JobOptions, JobResult, Remedies, split_list
from council.app.requests import Observer
from council.forges.github.forge import GitHub
from council.forges.github.payloads import Event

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


def read_job(environ: Mapping[str, str], event: Event, observer: Observer) -> Job:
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
