"""Writes the GitLab CI job that runs council on merge requests."""

import json
from importlib import resources
from pathlib import Path
from urllib.parse import urlsplit

from council.app.setup.workflow_file import installed_from, write_new

JOB = ".gitlab/council.yml"
PIPELINE = ".gitlab-ci.yml"
PLACEHOLDER = "git+https://HOST/OWNER/REPOSITORY@COMMIT"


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
    template = resources.files("council.templates").joinpath("gitlab/job.yml").read_text("utf-8")
    if not write_new(root, JOB, template.replace("PACKAGE_TO_INSTALL", package or PLACEHOLDER)):
        return f"{JOB} exists already, and was left as it is."
    variables = "add the CI/CD variables that its first lines name"
    if package:
        return f"Wrote {JOB}, which installs {package}. Now {variables}."
    return (
        f"Wrote {JOB}. This copy of council was not installed from an https address, so replace "
        f"{PLACEHOLDER} in it with council's repository and a commit, then {variables}."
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
