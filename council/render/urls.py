"""The web addresses of a repository's commits and files on GitHub or GitLab."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, urlencode

from council.repo.repository import to_os_path

_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(github\.com|gitlab\.com)(?::\d+(?=/))?[:/]"
    r"((?:\w[\w.-]*/)+[\w.-]+?)(?:\.git)?/?"
)
_LONGEST_LINKED_PATH = 300


@dataclass(frozen=True)
class RepositoryUrls:
    """Builds addresses below `home`. Without a `home`, commits and files have no address."""

    home: str = ""

    @classmethod
    def of(cls, remote: str) -> Self:
        """Finds the home from a git remote's address, leaving out any credentials in it."""
        if not (found := _REMOTE.fullmatch(remote)):
            return cls()
        return cls(f"https://{found[1]}/{found[2]}{'/-' * (found[1] == 'gitlab.com')}")

    def commit(self, sha: str | None) -> str | None:
        return f"{self.home}/commit/{quote(sha, safe='')}" if self.home and sha else None

    def file(self, revision: str | None, path: str | None, line: int | None = None) -> str | None:
        """Links to a file or one of its lines. A very long path links to the commit instead."""
        if not (self.home and revision and path) or ".." in path.split("/"):
            return None
        if len(path) > _LONGEST_LINKED_PATH:
            return self.commit(revision)
        address = f"{self.home}/blob/{revision}/{_quoted(path)}"
        if not line:
            return address
        # Without `plain`, a document is shown rendered and has no line numbers.
        query = "?plain=1" if path.lower().endswith((".md", ".rst")) else ""
        return f"{address}{query}#L{line}"

    def folder(self, revision: str, path: str) -> str:
        return f"{self.home}/tree/{revision}/{_quoted(path)}"

    def new_pull(self, base: str, branch: str) -> str:
        if self.home.endswith("/-"):  # as only GitLab's addresses do
            query = {"merge_request[source_branch]": branch, "merge_request[target_branch]": base}
            return f"{self.home}/merge_requests/new?{urlencode(query)}"
        return f"{self.home}/compare/{_quoted(base)}...{_quoted(branch)}?expand=1"


def web_address(text: str) -> str | None:
    """The text if it is safe as a link, since text from a record is untrusted."""
    return text if re.fullmatch(r"https?://[^\s<>\"]+", text) else None


def _quoted(path: str) -> str:
    return quote(to_os_path(path), errors="surrogateescape")
