"""What the pull request use cases need from a code host."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Protocol

from pydantic import BeforeValidator

from council.model.base import Model
from council.model.errors import CouncilError
from council.model.evidence import Anchor, ObjectId
from council.render.urls import RepositoryUrls
from council.repo.diff import DiffLine

Text = Annotated[str, BeforeValidator(lambda text: text or "")]  # forges send null for no text


class Refused(CouncilError):
    """The forge did not do what was asked. `status` is None when it gave no usable answer."""

    def __init__(self, message: str, remedy: str = "", status: int | None = None) -> None:
        super().__init__(message, remedy)
        self.status = status


class PullRequest(Model):
    """Each forge's subclass says where its API puts these fields."""

    refs: ClassVar[str]  # where the forge publishes heads, even those of forks

    number: int
    title: str = ""
    body: Text = ""
    author: str = ""
    head: ObjectId
    head_branch: str
    base_branch: str
    head_repository: str | int | None = None  # None once a fork has been deleted
    base_repository: str | int | None = None
    labels: list[str] = []
    draft: bool | None = None
    state: str = "open"
    merged: bool | None = None
    merged_by: str = ""

    @property
    def head_ref(self) -> str:
        return f"{self.refs}/{self.number}/head"

    @property
    def from_fork(self) -> bool:
        return self.head_repository != self.base_repository

    @property
    def open(self) -> bool:
        return self.state in ("open", "opened")


class Post(Model):
    """A comment or an issue. Each forge's subclass says where its API puts these fields."""

    id: int
    author: str = ""  # empty once the account has been deleted
    body: Text = ""
    state: str = "open"

    @property
    def open(self) -> bool:
        return self.state != "closed"

    def is_marked(self, account: str, marker: str) -> bool:
        """Whether this account wrote it, starting with the marker. Anyone can quote a marker."""
        return self.author.lower() == account.lower() and self.body.startswith(marker)


class Forge(Protocol):
    """One repository on a code host. Every method raises `Refused` when its request fails."""

    takes_commands: bool  # whether a `/council` comment can start a job
    urls: RepositoryUrls
    run_url: str
    artifact_url: str

    @property
    def account(self) -> str:
        """The user that council posts as."""

    def pull_request(self, number: int) -> PullRequest: ...

    def comments(self, number: int) -> Iterator[Post]:
        """Lists the comments that people and programs wrote, oldest first."""

    def comment(self, number: int, comment_id: int) -> Post | None:
        """Reads one comment again. Returns None if it has been deleted."""

    def add_comment(self, number: int, body: str) -> Post: ...

    def edit_comment(self, number: int, comment_id: int, body: str) -> Post: ...

    def add_line_comments(
        self, number: int, anchor: Anchor, comments: list[tuple[DiffLine, str]]
    ) -> None:
        """Posts each text on its line of the diff."""

    def issues(self) -> Iterator[Post]:
        """Lists the open and closed issues that `account` created, last updated first."""

    def add_issue(self, title: str, body: str) -> None: ...

    def edit_issue(self, number: int, body: str, is_open: bool) -> None: ...

    def artifacts(self, number: int, name: str, most_bytes: int) -> Iterator[bytes]:
        """Downloads, one at a time, the zip files of earlier runs that may be this artifact."""
