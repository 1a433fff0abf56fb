"""Every address on a page is made here, since ids and paths from a record are untrusted."""

import re
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from urllib.parse import quote

from council.model.text import slug

_OWN_ID = re.compile(r"\d{4}-\d\d-\d\d(-[a-z0-9]{1,48}){1,24}")
_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(github\.com|gitlab\.com)(?::\d+(?=/))?[:/]"
    r"((?:\w[\w.-]*/)+[\w.-]+?)(?:\.git)?/?"
)


@cache
def page_name(decision: str) -> str:
    """A file name that is safe everywhere, and differs for ids that differ only by case."""
    if len(decision) < 100 and _OWN_ID.fullmatch(decision):
        return f"{decision}.html"
    stem = slug(decision.removesuffix("/README.md").rpartition("/")[2].removesuffix(".md"))
    return f"adr-{stem}-{sha256(decision.encode(errors='replace')).hexdigest()[:10]}.html"


def web_address(text: str) -> str | None:
    return text if re.fullmatch(r"https?://[^\s<>\"]+", text) else None


@dataclass(frozen=True)
class Forge:
    """Where the repository can be browsed. With no known host, nothing is linked."""

    home: str = ""

    @classmethod
    def of(cls, remote: str) -> "Forge":
        """Credentials in the remote's address are left behind."""
        if not (found := _REMOTE.fullmatch(remote)):
            return cls()
        return cls(f"https://{found[1]}/{found[2]}{'/-' * (found[1] == 'gitlab.com')}")

    def commit(self, sha: str | None) -> str | None:
        return f"{self.home}/commit/{quote(sha, safe='')}" if self.home and sha else None

    def file(self, revision: str | None, path: str | None, line: int | None = None) -> str | None:
        if not (self.home and revision and path) or ".." in path.split("/"):
            return None
        return f"{self.home}/blob/{revision}/{quote(path, errors='replace')}" + (
            f"#L{line}" if line else ""
        )
