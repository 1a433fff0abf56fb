"""The parts of GitHub's events and replies that the Action reads."""

from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints, ValidationError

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


class Comment(Model):
    id: int
    body: str | None = None
    user: User | None = None


class Issue(Model):
    number: int
    state: str = "open"
    body: str | None = None
    user: User | None = None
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
    sender: User | None = None


def read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its start"
        raise CouncilError(f"The event cannot be read at `{place}`: {problem['msg']}.") from None


def written_by(item: Comment | Issue, login: str, marker: str) -> bool:
    """Anyone can quote a marker, so it counts only as the first thing that this author wrote."""
    own = item.user is not None and item.user.login.lower() == login.lower()
    return own and (item.body or "").startswith(marker)
