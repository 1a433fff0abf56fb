"""The parts of GitHub's events and replies that the Action reads."""

from pathlib import Path
from typing import Annotated

from pydantic import AliasPath, Field, StringConstraints, ValidationError

from council.app.pull_request.forge import Post, PullRequest, Text
from council.model.base import Model
from council.model.errors import CouncilError

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]


class Repo(Model):
    full_name: str = ""
    default_branch: str = ""


class Tip(Model):
    ref: str
    sha: Sha
    repo: Repo | None = None  # None once a fork has been deleted


class Label(Model):
    name: str


class Pull(Model):
    number: int
    title: str = ""
    body: Text = ""
    author: str = Field("", validation_alias=AliasPath("user", "login"))
    state: str = "open"
    draft: bool | None = None
    merged: bool | None = None
    merged_by: str = Field("", validation_alias=AliasPath("merged_by", "login"))
    labels: list[Label] = []
    head: Tip
    base: Tip

    @property
    def from_fork(self) -> bool:
        return self.head.repo != self.base.repo

    def to_pull_request(self) -> PullRequest:
        return PullRequest(
            number=self.number,
            description=f"{self.title}\n\n{self.body}".strip(),
            author=self.author,
            head=self.head.sha,
            head_ref=f"refs/pull/{self.number}/head",
            head_branch=self.head.ref,
            base_branch=self.base.ref,
            labels=[label.name for label in self.labels],
            draft=bool(self.draft),
            from_fork=self.from_fork,
            open=self.state == "open",
            merged=bool(self.merged),
            merged_by=self.merged_by,
        )


class Comment(Post):
    author: str = Field("", validation_alias=AliasPath("user", "login"))
    author_type: str = Field("User", validation_alias=AliasPath("user", "type"))


class Issue(Comment):
    id: int = Field(validation_alias="number")
    pull_request: dict[str, object] | None = None


class Permission(Model):
    permission: str


class Artifact(Model):
    id: int
    expired: bool
    size_in_bytes: int


class Artifacts(Model):
    artifacts: list[Artifact]


class Event(Model):
    action: str = ""
    before: str | None = None  # the previous head, on a push to a pull request
    pull_request: Pull | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    repository: Repo | None = None
    sender: str = Field("", validation_alias=AliasPath("sender", "login"))


def read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its start"
        raise CouncilError(f"The event cannot be read at `{place}`: {problem['msg']}.") from None
