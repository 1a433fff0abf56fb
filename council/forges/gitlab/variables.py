"""Reads the variables of a GitLab CI job: GitLab's own, and council's options."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import Job, JobOptions, JobResult, Remedies, split_list
from council.app.requests import Observer
from council.forges.gitlab.forge import TOKEN_VARIABLE, GitLab
from council.forges.gitlab.payloads import MergeRequest
from council.model.errors import CouncilError

_REQUIRED = ("CI_API_V4_URL", "CI_SERVER_URL", "CI_PROJECT_ID", "CI_PROJECT_URL", "CI_PROJECT_DIR")
_DRAFT_TITLE = re.compile(r"\s*(?:draft:|\[draft\]|\(draft\))", re.IGNORECASE)
_REMEDIES = Remedies(
    no_checkout="Set `GIT_STRATEGY` to `fetch` or `clone`.",
    no_history='Set `GIT_DEPTH: "0"` in the job.',
    no_key="Add it as a CI/CD variable, masked but not protected.",
    no_push=f"{TOKEN_VARIABLE} needs the scope `write_repository` and a role that may push there.",
    no_push_from_fork="",  # a merge's pipeline is never a fork's
)


def require_pipeline(environ: Mapping[str, str]) -> None:
    if missing := [name for name in _REQUIRED if not environ.get(name)]:
        cause = f"`council gitlab` runs inside GitLab CI, and {missing[0]} is not set."
        raise CouncilError(cause, "`council init --gitlab` writes the job.")


def read_job(environ: Mapping[str, str], temp: Path, observer: Observer) -> Job:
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


def read_merge_request(environ: Mapping[str, str]) -> PullRequest:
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
