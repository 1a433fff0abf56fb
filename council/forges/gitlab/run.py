"""The job's entry point: picks the work for the pipeline, and leaves the job's artifacts."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from council.app.pull_request.bundle import ARTIFACT_FOLDER
from council.app.pull_request.commit import on_merge
from council.app.pull_request.due_issue import on_schedule
from council.app.pull_request.job import Job, JobResult
from council.app.pull_request.review import on_push
from council.app.requests import Observer
from council.forges.gitlab.code_quality import code_quality_report
from council.forges.gitlab.forge import GitLab
from council.forges.gitlab.variables import read_job, read_merge_request, require_pipeline
from council.model.errors import CouncilError
from council.repo.files import write_whole

REPORT = "council-code-quality.json"


def run(environ: Mapping[str, str], observer: Observer) -> JobResult:
    require_pipeline(environ)
    with tempfile.TemporaryDirectory(prefix="council-") as temp:
        job = read_job(environ, Path(temp), observer)
        with job.reporting():
            _dispatch(job)
        _leave_artifacts(job)
    return job.result


def _dispatch(job: Job) -> None:
    environ, result = job.environ, job.result
    if environ.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
        result.skip("each merge request was reviewed before it joined the merge train.")
    elif environ.get("CI_MERGE_REQUEST_IID"):
        on_push(job, read_merge_request(environ))
    elif environ.get("CI_PIPELINE_SOURCE") == "schedule":
        on_schedule(job)
    elif job.options.gate != "false" and environ.get("CI_COMMIT_BRANCH") != job.default_branch:
        cause = "The gate cannot pass: this pipeline is for no merge request."
        raise CouncilError(cause, "Keep the `rules` that `council init --gitlab` writes.")
    elif job.options.record == "merge":
        _on_branch(job)
    else:
        result.skip("this pipeline is for no merge request, so its report is empty.")


def _on_branch(job: Job) -> None:
    """Commits the record of the merge request that this pipeline's commit merged, if any."""
    commit, branch = job.environ.get("CI_COMMIT_SHA", ""), job.environ.get("CI_COMMIT_BRANCH", "")
    with job.result.attempt("No record was committed."):
        if pull := cast(GitLab, job.forge).merged_by_commit(commit, branch):
            on_merge(job, pull)
        else:
            job.result.skip("this commit merged no merge request.")


def _leave_artifacts(job: Job) -> None:
    """Puts the report and the record in the checkout, the only place that a runner uploads from."""
    report, record = job.folder / REPORT, job.folder / ARTIFACT_FOLDER
    _remove(report)
    _remove(record)
    write_whole(report, code_quality_report(job.result))
    if folder := job.result.outputs.get("artifact-path"):
        shutil.copytree(folder, record)


def _remove(path: Path) -> None:
    """Removes whatever the checkout has at this path, without following a link."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
