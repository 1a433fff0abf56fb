"""GitHub as a `Forge`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated
from urllib.parse import quote

import httpx
from pydantic import AliasPath, BeforeValidator, Field, StringConstraints

from council.app.pull_request.forge import Post, PullRequest, Refused
from council.forges.rest import RestClient, checked_token
from council.model.base import Model
from council.model.evidence import Anchor
from council.render.urls import RepositoryUrls
from council.repo.diff import DiffLine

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


class GitHub(RestClient):
    name = "GitHub"
    token_remedy = "Set the `token` input."
    url_variable = "GITHUB_API_URL"
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    takes_commands = True

    def __init__(
        self, environ: Mapping[str, str], account: str, warn: Callable[[str], None]
    ) -> None:
        name = environ["GITHUB_REPOSITORY"]
        api_url = environ.get("GITHUB_API_URL") or "https://api.github.com"
        token = environ.get("INPUT_TOKEN", "").strip() or environ.get("GITHUB_TOKEN", "")
        root = f"{api_url.rstrip('/')}/repos/{name}"
        super().__init__(root, checked_token(token, "The input `token`"))
        self._warn = warn
        self.account = account
        self.server_url = (environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        self.urls = RepositoryUrls(f"{self.server_url}/{name}")
        self.run_url = f"{self.urls.home}/actions/runs/{environ.get('GITHUB_RUN_ID', '')}"
        self.artifact_url = f"{self.run_url}#artifacts"

    def remedy(self, response: httpx.Response) -> str:
        needed = response.headers.get("x-accepted-github-permissions")
        lacks = needed and response.status_code == 403
        return f"Under the workflow's `permissions`, grant {needed}." if lacks else ""

    def pull_request(self, number: int) -> PullRequest:
        return self.get(Pull, f"/pulls/{number}")

    def comments(self, number: int) -> Iterator[Post]:
        return self.each(Comment, f"/issues/{number}/comments")

    def comment(self, number: int, comment_id: int) -> Post | None:
        return self.find(Comment, f"/issues/comments/{comment_id}")

    def add_comment(self, number: int, body: str) -> Post:
        post = self.write(Comment, "POST", f"/issues/{number}/comments", body=body)
        self._check_author(post)
        return post

    def edit_comment(self, number: int, comment_id: int, body: str) -> Post:
        return self.write(Comment, "PATCH", f"/issues/comments/{comment_id}", body=body)

    def add_line_comments(
        self, number: int, anchor: Anchor, comments: list[tuple[DiffLine, str]]
    ) -> None:
        self.write(
            Comment,
            "POST",
            f"/pulls/{number}/reviews",
            commit_id=anchor.head,
            event="COMMENT",
            body="Council's serious findings, on their lines. Its comment has the verdict.",
            comments=[_line_comment(line, text) for line, text in comments],
        )

    def issues(self) -> Iterator[Post]:
        listed = self.each(Issue, "/issues", state="all", creator=self.account, sort="updated")
        return (each for each in listed if each.pull_request is None)

    def add_issue(self, title: str, body: str) -> None:
        self._check_author(self.write(Issue, "POST", "/issues", title=title, body=body))

    def edit_issue(self, number: int, body: str, is_open: bool) -> None:
        state = "open" if is_open else "closed"
        self.write(Issue, "PATCH", f"/issues/{number}", body=body, state=state)

    def artifacts(self, number: int, name: str, most_bytes: int) -> Iterator[bytes]:
        for each in self.get(Artifacts, "/actions/artifacts", name=name).artifacts:
            if not each.expired and each.size_in_bytes <= most_bytes:
                yield self.download(f"/actions/artifacts/{each.id}/zip")

    def may_write(self, login: str) -> bool:
        """Asks for a user's permission, which an event's `author_association` does not tell."""
        try:
            found = self.find(Permission, f"/collaborators/{quote(login, safe='')}/permission")
        except Refused as error:
            raise Refused(f"The commenter's permission is unknown. {error}") from None
        return found is not None and found.permission in ("admin", "write")

    def acknowledge(self, comment_id: int) -> None:
        self.write(Comment, "POST", f"/issues/comments/{comment_id}/reactions", content="eyes")

    def _check_author(self, post: Post) -> None:
        """Warns if a post that a later run must find was made under another account."""
        is_other = post.author and post.author.lower() != self.account.lower()
        if is_other and post.body.startswith("<!-- council:"):
            remedy = f"Set `comment-author: {post.author}`, or every run will start anew."
            self._warn(f"The token does not belong to {self.account}. {remedy}")


def _line_comment(line: DiffLine, text: str) -> dict[str, object]:
    side = "RIGHT" if line.new else "LEFT"
    return {"path": line.path, "line": line.new or line.old, "side": side, "body": text}
