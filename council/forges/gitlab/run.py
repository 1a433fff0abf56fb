"""The job's entry point: picks the work for the pipeline, and leaves the job's artifacts."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from pydantic import ValidationError

from council.app.pull_request.bundle import ARTIFACT_FOLDER
from council.app.pull_request.commit import on_merge
from council.app.pull_request.due_issue import on_schedule
from council.app.pull_request.job import Job, JobOptions, JobResult, Remedies, split_list
from council.app.pull_request.push import on_push
from council.app.requests import Observer
from council.forges.gitlab.code_quality import code_quality_report
from council.forges.gitlab.forge import TOKEN_VARIABLE, GitLab, MergeRequest
from council.model.errors import CouncilError
from council.repo.files import write_whole

REPORT = "council-code-quality.json"
_REQUIRED = ("CI_API_V4_URL", "CI_SERVER_URL", "CI_PROJECT_ID", "CI_PROJECT_URL", "CI_PROJECT_DIR")
_DRAFT_TITLE = re.compile(r"\s*(?:draft:|\[draft\]|\(draft\))", re.IGNORECASE)
_REMEDIES = Remedies(
    no_checkout="Set `GIT_STRATEGY` to `fetch` or `clone`.",
    no_history='Set `GIT_DEPTH: "0"` in the job.',
    no_key="Add it as a CI/CD variable, masked but not protected.",
    no_push=f"{TOKEN_VARIABLE} needs the scope `write_repository` and a role that may push there.",
    no_push_from_fork="",  # a merge's pipeline is never a fork's
)


def run(environ: Mapping[str, str], observer: Observer) -> JobResult:
    if missing := [name for name in _REQUIRED if not environ.get(name)]:
        cause = f"`council gitlab` runs inside GitLab CI, and {missing[0]} is not set."
        raise CouncilError(cause, "`council init --gitlab` writes the job.")
    with tempfile.TemporaryDirectory(prefix="council-") as temp:
        job = _read_job(environ, Path(temp), observer)
        with job.reporting():
            _dispatch(job)
        _leave_artifacts(job)
    return job.result


def _read_job(environ: Mapping[str, str], temp: Path, observer: Observer) -> Job:
    options = JobOptions.read(environ, "COUNCIL_", lambda name: f"variable COUNCIL_{name.upper()}")
    # Marking a draft as ready starts no pipeline, so a skipped draft could merge past the gate.
    if options.gate != "false" and "drafts" not in options.model_fields_set:
        options = options.model_copy(update={"drafts": True})
    gitlab = GitLab(environ)
    token, in_fork = gitlab.token, gitlab.project_id != environ["CI_PROJECT_ID"]
    on_test_merge = environ.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merged_result"
    return Job(
        forge=gitlab,
        result=JobResult(),
        options=options,
        remedies=_REMEDIES,
        observer=observer,
        environ=environ,
        folder=Path(environ["CI_PROJECT_DIR"]),
        temp=temp,
        server_url=environ["CI_SERVER_URL"].rstrip("/"),
        # The runner's own login can fetch, so the token goes to git only for pushing.
        git_login=f"oauth2:{token}" if token and options.record != "artifact" else "",
        actor=environ.get("GITLAB_USER_LOGIN", ""),
        default_branch=environ.get("CI_DEFAULT_BRANCH", ""),
        test_merge=environ.get("CI_COMMIT_SHA", "") if on_test_merge else "",
        base_commit=environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA", "") if in_fork else "",
        clone_is_reused=True,
    )


def _read_merge_request(environ: Mapping[str, str]) -> MergeRequest:
    """Describes the merge request as it was when the pipeline began, which takes no token."""

    def given(name: str) -> str:
        return environ.get(f"CI_MERGE_REQUEST_{name}", "")

    fields = {
        "iid": given("IID"),
        "title": given("TITLE"),
        "description": given("DESCRIPTION"),
        "state": "opened",
        "draft": given("DRAFT") or bool(_DRAFT_TITLE.match(given("TITLE"))),  # DRAFT is from 17.10
        "labels": split_list(given("LABELS")),
        # With merged results, CI_COMMIT_SHA is a trial merge.
        "sha": given("SOURCE_BRANCH_SHA") or environ.get("CI_COMMIT_SHA"),
        "source_branch": given("SOURCE_BRANCH_NAME") or None,
        "target_branch": given("TARGET_BRANCH_NAME") or None,
        "source_project_id": given("SOURCE_PROJECT_ID") or None,
        "target_project_id": given("PROJECT_ID") or environ["CI_PROJECT_ID"],
    }
    try:
        return MergeRequest.model_validate(fields)
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise CouncilError(f"The job's variables give no `{name}` for the merge request.") from None


def _dispatch(job: Job) -> None:
    environ, result = job.environ, job.result
    if environ.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
        result.skip("each merge request was reviewed before it joined the merge train.")
    elif environ.get("CI_MERGE_REQUEST_IID"):
        on_push(job, _read_merge_request(environ))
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
