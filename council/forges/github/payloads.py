"""The parts of GitHub's events and replies that the Action reads."""

from pathlib import Path
from typing import Annotated

from pydantic import AliasPath, BeforeValidator, Field, StringConstraints, ValidationError

from council.app.pull_request.forge import Post, PullRequest
from council.model.base import Model
from council.model.errors import CouncilError

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]
LabelName = Annotated[str, BeforeValidator(lambda x: x.get("name") if isinstance(x, dict) else x)]


class Pull(PullRequest):
    refs = "refs/pull"

    author: str = Field("", validation_alias=AliasPath("user", "login"))
    head: Sha = Field(validation_alias=AliasPath("head", "sha"))
    head_branch: str = Field(validation_alias=AliasPath("head", "ref"))
    base_branch: str = Field(validation_alias=AliasPath("base", "ref"))
    head_repository: str = Field("", validation_alias=AliasPath("head", "repo", "full_name"))
    base_repository: str = Field("", validation_alias=AliasPath("base", "repo", "full_name"))
    labels: list[LabelName] = []
    merged_by: str = Field("", validation_alias=AliasPath("merged_by", "login"))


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
    default_branch: str = Field("", validation_alias=AliasPath("repository", "default_branch"))
    sender: str = Field("", validation_alias=AliasPath("sender", "login"))


def read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its start"
        raise CouncilError(f"The event cannot be read at `{place}`: {problem['msg']}.") from None
