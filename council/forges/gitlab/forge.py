"""GitLab as a `Forge`."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Annotated

import httpx
from pydantic import AliasPath, BeforeValidator, Field

from council.app.pull_request.forge import Post, PullRequest, Refused, Text
from council.forges.rest import RestClient, checked_token
from council.model.base import Model
from council.model.evidence import Anchor, ObjectId
from council.render.urls import RepositoryUrls
from council.repo.diff import DiffLine

TOKEN_VARIABLE = "COUNCIL_GITLAB_TOKEN"
_RIGHTS = f"{TOKEN_VARIABLE} needs the scope `api`, and the Reporter role or more in this project."
# GitLab answers 404 for what a token may not see.
_REMEDIES = {401: f"{TOKEN_VARIABLE} is wrong, revoked or expired.", 403: _RIGHTS, 404: _RIGHTS}
_PIPELINES_SEARCHED = 30


class GitLabUser(Model):
    id: int
    username: str


class DiffRefs(Model):
    base_sha: str | None = None
    start_sha: str | None = None
    head_sha: str | None = None


class MergeRequest(PullRequest):
    refs = "refs/merge-requests"

    number: int = Field(validation_alias="iid")
    body: Text = Field("", validation_alias="description")
    author: str = Field("", validation_alias=AliasPath("author", "username"))
    head: ObjectId = Field(validation_alias="sha")
    head_branch: str = Field(validation_alias="source_branch")
    base_branch: str = Field(validation_alias="target_branch")
    head_repository: int | None = Field(None, validation_alias="source_project_id")
    base_repository: int = Field(validation_alias="target_project_id")
    merged: Annotated[bool, BeforeValidator(lambda state: state == "merged")] = Field(alias="state")
    merged_by: str = Field("", validation_alias=AliasPath("merge_user", "username"))
    diff_refs: DiffRefs | None = None


class Note(Post):
    author: str = Field("", validation_alias=AliasPath("author", "username"))
    system: bool = False  # GitLab's own account of an event, under the name of who caused it


class GitLabIssue(Note):
    id: int = Field(validation_alias="iid")
    body: Text = Field("", validation_alias="description")


class Pipeline(Model):
    id: int
    project_id: int | None = None


class PipelineJob(Model):
    id: int
    name: str
    archive_size: int | None = Field(None, validation_alias=AliasPath("artifacts_file", "size"))


class GitLab(RestClient):
    name = "GitLab"
    token_remedy = f"Set the variable {TOKEN_VARIABLE}, masked but not protected."
    url_variable = "CI_API_V4_URL"
    takes_commands = False

    def __init__(self, environ: Mapping[str, str]) -> None:
        token = checked_token(environ.get(TOKEN_VARIABLE, ""), TOKEN_VARIABLE)
        super().__init__(environ["CI_API_V4_URL"].rstrip("/"), token)
        # A fork's pipeline runs in another project than the one that holds the merge request.
        self.project_id = environ.get("CI_MERGE_REQUEST_PROJECT_ID") or environ["CI_PROJECT_ID"]
        self._project = f"/projects/{self.project_id}"
        self._own_project = environ["CI_PROJECT_ID"]
        self._job_name = environ.get("CI_JOB_NAME", "")
        home = environ.get("CI_MERGE_REQUEST_PROJECT_URL") or environ["CI_PROJECT_URL"]
        self.urls = RepositoryUrls(f"{home}/-")
        self.run_url = f"{environ['CI_PROJECT_URL']}/-/jobs/{environ.get('CI_JOB_ID', '')}"
        self.artifact_url = f"{self.run_url}/artifacts/browse"

    @property
    def account(self) -> str:
        return self._user.username

    def remedy(self, response: httpx.Response) -> str:
        return _REMEDIES.get(response.status_code, "")

    def pull_request(self, number: int) -> PullRequest:
        return self.get(MergeRequest, self._path(number))

    def merged_by_commit(self, commit: str, branch: str) -> PullRequest | None:
        """Finds the merge request that brought this commit to the branch."""
        path = f"{self._project}/repository/commits/{commit}/merge_requests"
        pulls = self.each(MergeRequest, path)
        return next((each for each in pulls if each.merged and each.base_branch == branch), None)

    def comments(self, number: int) -> Iterator[Post]:
        notes = self.each(Note, f"{self._path(number)}/notes", order_by="created_at", sort="asc")
        return (each for each in notes if not each.system)

    def comment(self, number: int, comment_id: int) -> Post | None:
        return self.find(Note, f"{self._path(number)}/notes/{comment_id}")

    def add_comment(self, number: int, body: str) -> Post:
        return self.write(Note, "POST", f"{self._path(number)}/notes", body=body)

    def edit_comment(self, number: int, comment_id: int, body: str) -> Post:
        path = f"{self._path(number)}/notes/{comment_id}"
        return self.write(Note, "PUT", path, body=body)

    def add_line_comments(
        self, number: int, anchor: Anchor, comments: list[tuple[DiffLine, str]]
    ) -> None:
        commits = self.get(MergeRequest, self._path(number)).diff_refs
        if not commits or commits.head_sha != anchor.head:
            raise Refused("GitLab's diff is not of the commit that was reviewed.")
        path = f"{self._path(number)}/discussions"
        for line, text in comments:
            position = commits.model_dump() | _position(line)
            self.write(dict, "POST", path, body=text, position=position)

    def issues(self) -> Iterator[Post]:
        path = f"{self._project}/issues"
        return self.each(GitLabIssue, path, author_id=self._user.id, order_by="updated_at")

    def add_issue(self, title: str, body: str) -> None:
        self.write(GitLabIssue, "POST", f"{self._project}/issues", title=title, description=body)

    def edit_issue(self, number: int, body: str, is_open: bool) -> None:
        path, event = f"{self._project}/issues/{number}", "reopen" if is_open else "close"
        self.write(GitLabIssue, "PUT", path, description=body, state_event=event)

    def artifacts(self, number: int, name: str, most_bytes: int) -> Iterator[bytes]:
        """A job cannot name its archive while it runs, so these are all of them, newest first."""
        for job in self._earlier_jobs(number):
            if not job.archive_size or job.archive_size > most_bytes:
                continue
            try:
                yield self.download(f"/projects/{self._own_project}/jobs/{job.id}/artifacts")
            except Refused as error:
                if error.status != 404:  # it has expired since it was listed
                    raise

    @cached_property
    def _user(self) -> GitLabUser:
        return self.get(GitLabUser, "/user")

    def _earlier_jobs(self, number: int) -> Iterator[PipelineJob]:
        """Lists this job's runs for the merge request, in this project, with those retried."""
        pipelines = self.each(Pipeline, f"{self._path(number)}/pipelines")
        for pipeline in islice(pipelines, _PIPELINES_SEARCHED):
            if str(pipeline.project_id or self._own_project) == self._own_project:
                path = f"/projects/{self._own_project}/pipelines/{pipeline.id}/jobs"
                jobs = self.each(PipelineJob, path, include_retried="true")
                yield from (each for each in jobs if each.name == self._job_name)

    def _path(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}"


def _position(line: DiffLine) -> dict[str, object]:
    numbers = {"old_line": line.old, "new_line": line.new}
    paths = {"position_type": "text", "old_path": line.old_path, "new_path": line.path}
    return {**paths, **{side: number for side, number in numbers.items() if number}}
