"""Writes the GitHub workflow and the GitLab job that run council on a proposed change."""

import json
import os
import re
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import urlsplit

from council.model.errors import CouncilError
from council.repo.files import inside

WORKFLOW = ".github/workflows/council.yml"
PLACEHOLDER = "OWNER/REPOSITORY@COMMIT"
_ON_GITHUB = re.compile(
    r"[a-z+]+://(?:[^/@]*@)?github\.com/(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/archive/(?:refs/(?:heads|tags)/)?(?P<ref>[\w./-]+?)\.(?:zip|tar\.gz))?/?"
)
JOB = ".gitlab/council.yml"
PIPELINE = ".gitlab-ci.yml"
PACKAGE_PLACEHOLDER = "git+https://HOST/OWNER/REPOSITORY@COMMIT"


def write_workflow(root: Path) -> str:
    """Write the workflow unless it exists, and return a line that says what was done."""
    reference = action_reference(installed_from())
    text = _template("github/workflow.yml").replace("COUNCIL_ACTION", reference or PLACEHOLDER)
    if not write_new(root, WORKFLOW, text):
        return f"{WORKFLOW} exists already, and was left as it is."
    secret = "add ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY as a repository secret"
    if reference:
        return f"Wrote {WORKFLOW}, which uses {reference}. Now {secret}."
    return (
        f"Wrote {WORKFLOW}. This copy of council was not installed from GitHub, so replace "
        f"{PLACEHOLDER} in it with council's repository and a commit, then {secret}."
    )


def write_gitlab_job(root: Path) -> list[str]:
    """Write the job and a pipeline that includes it, unless they exist, and say what was done."""
    return [_write_job(root), _include_job(root)]


def package_reference(direct_url: str) -> str | None:
    """What pip can install on a runner, from an installer's record (PEP 610), without a login."""
    origin = json.loads(direct_url or "{}")
    parts = urlsplit(origin.get("url", ""))
    if parts.scheme != "https":
        return None
    address = f"https://{parts.netloc.rpartition('@')[2]}{parts.path}"
    if source := origin.get("vcs_info"):
        return f"{source['vcs']}+{address}@{source['commit_id']}"
    return address


def _write_job(root: Path) -> str:
    package = package_reference(installed_from())
    text = _template("gitlab/job.yml").replace("PACKAGE_TO_INSTALL", package or PACKAGE_PLACEHOLDER)
    if not write_new(root, JOB, text):
        return f"{JOB} exists already, and was left as it is."
    variables = "add the CI/CD variables that its first lines name"
    if package:
        return f"Wrote {JOB}, which installs {package}. Now {variables}."
    return (
        f"Wrote {JOB}. This copy of council was not installed from an https address, so replace "
        f"{PACKAGE_PLACEHOLDER} in it with council's repository and a commit, then {variables}."
    )


def _include_job(root: Path) -> str:
    if write_new(root, PIPELINE, f"include:\n  - local: {JOB}\n"):
        return f"Wrote {PIPELINE}, which includes the job."
    if (root / PIPELINE).is_file() and JOB.encode() in (root / PIPELINE).read_bytes():
        return f"{PIPELINE} names the job already."
    return (
        f"Add `- local: {JOB}` under `include:` in {PIPELINE}. The job is in the stage `test`. "
        "Your other jobs must run in merge request pipelines too, or they no longer hold a merge."
    )


def _template(name: str) -> str:
    """Read a template without Jinja, since GitHub's own expressions use the same braces."""
    return resources.files("council.templates").joinpath(name).read_text("utf-8")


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
