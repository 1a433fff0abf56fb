"""The parts of GitLab's replies that the job reads."""

from council.app.pull_request.forge import Post, PullRequest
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
    description: str | None = None
    author: GitLabUser | None = None
    state: str
    draft: bool = False
    labels: list[str] = []
    sha: ObjectId
    source_branch: str
    target_branch: str
    source_project_id: int | None = None  # None once a fork has been deleted
    target_project_id: int
    merge_user: GitLabUser | None = None
    diff_refs: DiffRefs | None = None

    def to_pull_request(self) -> PullRequest:
        return PullRequest(
            number=self.iid,
            description=f"{self.title}\n\n{self.description or ''}".strip(),
            author=_username(self.author),
            head=self.sha,
            head_ref=f"refs/merge-requests/{self.iid}/head",
            head_branch=self.source_branch,
            base_branch=self.target_branch,
            labels=self.labels,
            draft=self.draft,
            from_fork=self.source_project_id != self.target_project_id,
            open=self.state == "opened",
            merged=self.state == "merged",
            merged_by=_username(self.merge_user),
        )


class Note(Model):
    id: int
    body: str | None = None
    author: GitLabUser | None = None
    system: bool = False  # GitLab's own account of an event, under the name of who caused it

    def to_post(self) -> Post:
        return Post(self.id, _username(self.author), self.body or "")


class Discussion(Model):
    id: str


class GitLabIssue(Model):
    iid: int
    state: str
    description: str | None = None
    author: GitLabUser | None = None

    def to_post(self) -> Post:
        is_open = self.state == "opened"
        return Post(self.iid, _username(self.author), self.description or "", is_open)


class Pipeline(Model):
    id: int
    project_id: int | None = None


class Archive(Model):
    size: int | None = None


class PipelineJob(Model):
    id: int
    name: str
    artifacts_file: Archive | None = None


def _username(user: GitLabUser | None) -> str:
    return user.username if user else ""
