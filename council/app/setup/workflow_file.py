"""Writes the workflow that runs council on pull requests."""

import json
import os
import re
from importlib import metadata, resources
from pathlib import Path

from council.model.errors import CouncilError
from council.repo.files import inside

WORKFLOW = ".github/workflows/council.yml"
PLACEHOLDER = "OWNER/REPOSITORY@COMMIT"
_ON_GITHUB = re.compile(
    r"[a-z+]+://(?:[^/@]*@)?github\.com/(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/archive/(?:refs/(?:heads|tags)/)?(?P<ref>[\w./-]+?)\.(?:zip|tar\.gz))?/?"
)


def write_workflow(root: Path) -> str:
    """Write the workflow unless it exists, and return a line that says what was done."""
    reference = action_reference(installed_from())
    # Not a Jinja template: GitHub's own expressions use the same braces.
    template = resources.files("council.templates").joinpath("github/workflow.yml")
    text = template.read_text("utf-8").replace("COUNCIL_ACTION", reference or PLACEHOLDER)
    if not write_new(root, WORKFLOW, text):
        return f"{WORKFLOW} exists already, and was left as it is."
    secret = "add ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY as a repository secret"
    if reference:
        return f"Wrote {WORKFLOW}, which uses {reference}. Now {secret}."
    return (
        f"Wrote {WORKFLOW}. This copy of council was not installed from GitHub, so replace "
        f"{PLACEHOLDER} in it with council's repository and a commit, then {secret}."
    )


def write_new(root: Path, name: str, text: str) -> bool:
    """Write a file of the repository unless it exists, and return whether it was written."""
    path = inside(root, name)
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise CouncilError(f"{name} could not be written: {error.strerror}.") from None
    return True


def action_reference(direct_url: str) -> str | None:
    """`owner/name@ref` for an installer's record (PEP 610), if that names a GitHub repository."""
    origin = json.loads(direct_url or "{}")
    if not (found := _ON_GITHUB.fullmatch(origin.get("url", ""))):
        return None
    ref = origin.get("vcs_info", {}).get("commit_id") or found["ref"]
    return f"{found['name']}@{ref}" if ref else None


def installed_from() -> str:
    """The installer's record of where this copy came from (PEP 610), if it left one."""
    try:
        return metadata.distribution("git-council").read_text("direct_url.json") or ""
    except metadata.PackageNotFoundError:
        return ""
