"""Fetches from `origin` and pushes to it, with no prompt and no hook."""

import os
from base64 import b64encode

from council.model.text import clip
from council.repo.repository import GitError, Repository

_NAME = "origin"


class Remote:
    def __init__(self, repo: Repository, server_url: str, login: str) -> None:
        """`login` is `user:token`, or empty. It is sent to `server_url` only."""
        self._repo = repo
        settings = [f"core.hooksPath={os.devnull}", "gc.auto=0", "maintenance.auto=false"]
        if login:  # the empty value drops any header that the checkout left
            key = f"http.{server_url}/.extraheader"
            encoded = b64encode(login.encode()).decode()
            settings += [f"{key}=", f"{key}=AUTHORIZATION: basic {encoded}"]
        self.env = {
            # Git's own variable for `-c`, which keeps the token off command lines.
            "GIT_CONFIG_PARAMETERS": " ".join(f"'{each}'" for each in settings),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_LFS_SKIP_SMUDGE": "1",
        }

    def unshallow(self) -> None:
        self._fetch("--unshallow", _NAME, self._repo.head() or "HEAD")

    def ensure_commit(self, commit: str, ref: str) -> bool:
        """Fetches a commit if it is missing: by id first, since the ref may have moved on."""
        for wanted in (commit, ref):
            if self._repo.resolve(commit):
                return True
            self._fetch(_NAME, wanted, allow=(1, 128))
        return bool(self._repo.resolve(commit))

    def tip(self, branch: str, refresh: bool = False) -> str:
        """Returns a branch's last commit, fetching it if it is unknown or `refresh` is set."""
        tracking = f"refs/remotes/{_NAME}/{branch}"
        if not refresh and (known := self._repo.resolve(tracking)):
            return known
        self._fetch(_NAME, f"+refs/heads/{branch}:{tracking}")
        return self._repo.text("rev-parse", "--verify", tracking)

    def push(self, commit: str, branch: str) -> None:
        """Pushes without force, so git refuses if the branch has moved."""
        self._repo.run("push", "--quiet", _NAME, f"{commit}:refs/heads/{branch}", env=self.env)

    def _fetch(self, *arguments: str, allow: tuple[int, ...] = ()) -> None:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules")
        self._repo.run("fetch", *options, *arguments, env=self.env, allow=allow)


def push_failure(error: GitError) -> str:
    """Quotes the server's reason for refusing a push, which comes before git's closing line."""
    rows = [row for row in error.stderr.splitlines() if not row.startswith(("To ", "hint:"))]
    return f"git said: {clip(' '.join(rows), 300).rstrip('.')}."
