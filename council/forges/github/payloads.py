"""The parts of GitHub's events and replies that the Action reads."""

from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints, ValidationError

from council.app.pull_request.forge import Post, PullRequest
from council.model.base import Model
from council.model.errors import CouncilError

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]


class User(Model):
    login: str
    type: str = "User"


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
    body: str | None = None
    user: User | None = None
    state: str = "open"
    draft: bool | None = None
    merged: bool | None = None
    merged_by: User | None = None
    labels: list[Label] = []
    head: Tip
    base: Tip

    @property
    def from_fork(self) -> bool:
        return self.head.repo != self.base.repo

    def to_pull_request(self) -> PullRequest:
        return PullRequest(
            number=self.number,
            description=f"{self.title}\n\n{self.body or ''}".strip(),
            author=login(self.user),
            head=self.head.sha,
            head_ref=f"refs/pull/{self.number}/head",
            head_branch=self.head.ref,
            base_branch=self.base.ref,
            labels=[label.name for label in self.labels],
            draft=bool(self.draft),
            from_fork=self.from_fork,
            open=self.state == "open",
            merged=bool(self.merged),
            merged_by=login(self.merged_by),
        )


class Comment(Model):
    id: int
    body: str | None = None
    user: User | None = None

    def to_post(self) -> Post:
        return Post(self.id, login(self.user), self.body or "")


class Issue(Model):
    number: int
    state: str = "open"
    body: str | None = None
    user: User | None = None
    pull_request: dict[str, object] | None = None

    def to_post(self) -> Post:
        return Post(self.number, login(self.user), self.body or "", self.state == "open")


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
    sender: User | None = None


def read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its start"
        raise CouncilError(f"The event cannot be read at `{place}`: {problem['msg']}.") from None


def login(user: User | None) -> str:
    return user.login if user else ""
