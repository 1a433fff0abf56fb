"""When a pull request is skipped, when no panel can sit, and when the gate fails the job."""

from collections.abc import Callable

from council.app.check import Checked
from council.app.panel.seating import configured_panel, seat_config
from council.app.workspace import Workspace
from council.forges.github.inputs import Inputs
from council.forges.github.job import Job
from council.forges.github.memory import VerdictSummary
from council.forges.github.payloads import Pull
from council.model.globs import matches
from council.repo.diff import FileChange
from council.seats.registry import provider

_GATE_FAILED = 1
_TRIPWIRES_NAMED = 5


def pull_filter(inputs: Inputs, pull: Pull) -> str | None:
    """Why this pull request is not reviewed, if it is not."""
    labels = {label.name.lower() for label in pull.labels}
    if pull.draft and not inputs.drafts:
        return "the pull request is a draft."
    if skipping := [name for name in inputs.skip_labels if name.lower() in labels]:
        return f"the pull request has the label {skipping[0]}."
    if inputs.labels and not labels & {name.lower() for name in inputs.labels}:
        return f"the pull request has none of the labels {', '.join(inputs.labels)}."
    return None


def path_filter(inputs: Inputs, changes: list[FileChange]) -> str | None:
    """One file that passes is enough, and then the whole change is reviewed."""
    if not changes:
        return "the pull request changes nothing but decision records, if that."
    paths = [path for change in changes for path in (change.path, change.old_path) if path]
    for path in paths:
        wanted = not inputs.paths or any(matches(each, path) for each in inputs.paths)
        if wanted and not any(matches(each, path) for each in inputs.skip_paths):
            return None
    return "no changed file passes `paths` and `skip-paths`."


def lacks_secrets(job: Job, pull: Pull) -> str | None:
    if job.event_name != "pull_request":
        return None
    if pull.from_fork:
        return "GitHub gives no secrets to a pull request from a fork."
    if job.environ.get("GITHUB_ACTOR") == "dependabot[bot]":
        return "GitHub gives none of the repository's secrets to a run that Dependabot starts."
    return None


def missing_key(workspace: Workspace) -> str | None:
    """A named seat whose secret has not been added yet is no reason to fail the job."""
    for spec in configured_panel(workspace.settings):
        seat = seat_config(workspace.settings, spec)
        offered = provider(seat.provider)
        names = [seat.api_key_env] if seat.api_key_env else offered.key_variables
        if offered.kind == "http" and names and not any(map(workspace.environ.get, names)):
            return f"The key of the seat `{spec}` is not set. Pass it as a secret under `env`."
    return None


def apply_gate(job: Job, verdict: VerdictSummary | None, check: Callable[[], Checked]) -> None:
    """A gate that was asked for never passes for want of a verdict."""
    if job.inputs.gate == "false" or job.event_name == "issue_comment":
        return
    if job.inputs.gate == "tripwires":
        reasons = [text.rstrip(".") for text in check().failures[:_TRIPWIRES_NAMED]]
    elif verdict and verdict.gate:
        reasons = [] if verdict.gate.passed else verdict.gate.reasons or ["it was not approved"]
    else:
        reasons = ["no full panel has judged this patch"]
    if reasons:
        job.result.fail(f"The gate did not pass: {'; '.join(reasons)}.", _GATE_FAILED)
