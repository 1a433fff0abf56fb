"""Decides when a pull request is skipped, and when a key is missing."""

from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import JobOptions
from council.app.workspace import Workspace
from council.model.globs import matches
from council.repo.diff import FileChange
from council.seats.provider import provider


def pull_filter(options: JobOptions, pull: PullRequest) -> str | None:
    """Says why this pull request is not reviewed, if it is not."""
    labels = {label.lower() for label in pull.labels}
    if pull.draft and not options.drafts:
        return "the pull request is a draft."
    if skipping := [name for name in options.skip_labels if name.lower() in labels]:
        return f"the pull request has the label {skipping[0]}."
    if options.labels and not labels & {name.lower() for name in options.labels}:
        return f"the pull request has none of the labels {', '.join(options.labels)}."
    return None


def path_filter(options: JobOptions, changes: list[FileChange]) -> str | None:
    """Says why these changes are not reviewed. If one file passes the filters, all are."""
    if not changes:
        return "the pull request changes nothing but decision records, if that."
    paths = [path for change in changes for path in (change.path, change.old_path) if path]
    for path in paths:
        wanted = not options.paths or any(matches(each, path) for each in options.paths)
        if wanted and not any(matches(each, path) for each in options.skip_paths):
            return None
    return "no changed file passes `paths` and `skip-paths`."


def missing_key(workspace: Workspace, remedy: str) -> str | None:
    """Names a configured seat whose key is not set, which is no reason to fail the job."""
    for spec in workspace.settings.named_panel:
        seat = workspace.settings.seat_config(spec)
        names = provider(seat.provider).needed_key_variables(seat)
        if names and not any(map(workspace.environ.get, names)):
            return f"The key of the seat `{spec}` is not set. {remedy}"
    return None
