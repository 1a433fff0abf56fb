"""The parts of GitLab's replies that the job reads."""

from pydantic import AliasPath, Field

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


class MergeRequest(Model):
    iid: int
    title: str = ""
    description: Text = ""
    author: str = Field("", validation_alias=AliasPath("author", "username"))
    state: str
    draft: bool = False
    labels: list[str] = []
    sha: ObjectId
    source_branch: str
    target_branch: str
    source_project_id: int | None = None  # None once a fork has been deleted
    target_project_id: int
    merged_by: str = Field("", validation_alias=AliasPath("merge_user", "username"))
    diff_refs: DiffRefs | None = None

    def to_pull_request(self) -> PullRequest:
        return PullRequest(
            number=self.iid,
            description=f"{self.title}\n\n{self.description}".strip(),
            author=self.author,
            head=self.sha,
            head_ref=f"refs/merge-requests/{self.iid}/head",
            head_branch=self.source_branch,
            base_branch=self.target_branch,
            labels=self.labels,
            draft=self.draft,
            from_fork=self.source_project_id != self.target_project_id,
            open=self.state == "opened",
            merged=self.state == "merged",
            merged_by=self.merged_by,
        )


class Note(Post):
    author: str = Field("", validation_alias=AliasPath("author", "username"))
    system: bool = False  # GitLab's own account of an event, under the name of who caused it


class GitLabIssue(Note):
    id: int = Field(validation_alias="iid")
    body: Text = Field("", validation_alias="description")


class Discussion(Model):
    id: str


class Pipeline(Model):
    id: int
    project_id: int | None = None


class PipelineJob(Model):
    id: int
    name: str
    archive_size: int | None = Field(None, validation_alias=AliasPath("artifacts_file", "size"))
