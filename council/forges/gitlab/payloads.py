"""The parts of GitLab's replies that the job reads."""

from typing import Annotated

from pydantic import AliasPath, BeforeValidator, Field

from council.app.pull_request.forge import Post, PullRequest, Text
from council.model.base import Model
from council.model.evidence import ObjectId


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
