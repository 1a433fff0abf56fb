"""The runner's clone: fetching, pushing, and a work tree that holds nothing of a pull request.

The workflow's own checkout is never read or written. Its files could change what git reports
(`.gitattributes`), or be run by a command that the workflow's settings name.
"""

import os
import shutil
import tempfile
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from council.app.workspace import Workspace
from council.config.load import load
from council.config.sources import REPOSITORY_FILE, read_file
from council.forges.github.job import Job
from council.forges.github.payloads import Pull
from council.model.errors import CouncilError
from council.model.text import clip
from council.repo.objects import list_tree
from council.repo.repository import GitError, Repository, literal
from council.repo.trees import overlay

_REMOTE = "origin"
_COMMITTER = {"NAME": "council", "EMAIL": "council@users.noreply.github.invalid"}
_FULL_HISTORY = "Give actions/checkout `fetch-depth: 0`."


class RunnerClone:
    def __init__(self, job: Job) -> None:
        self._job = job
        try:
            self.repo = Repository(job.folder)
        except GitError:
            raise
        except CouncilError:
            remedy = "Run actions/checkout before council."
            raise CouncilError("The repository is not checked out.", remedy) from None
        # Git's own variable for `-c`, which keeps the token off command lines.
        settings = [f"core.hooksPath={os.devnull}", "gc.auto=0", "maintenance.auto=false"]
        if job.inputs.token:  # the empty value drops the header that actions/checkout left
            key = f"http.{job.server_url}/.extraheader"
            login = b64encode(f"x-access-token:{job.inputs.token}".encode()).decode()
            settings += [f"{key}=", f"{key}=AUTHORIZATION: basic {login}"]
        self._env = {
            "GIT_CONFIG_PARAMETERS": " ".join(f"'{each}'" for each in settings),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_LFS_SKIP_SMUDGE": "1",
        }

    def base_of(self, pull: Pull) -> str:
        """The base branch's tip, with the head and the history of both at hand.

        The event's `base.sha` can be out of date, which would leak other work into the diff.
        """
        repo, head = self.repo, pull.head.sha
        self.deepen()
        if not (repo.resolve(head) or self.fetch(f"refs/pull/{pull.number}/head", head)):
            raise CouncilError(f"The commit {head[:7]} could not be fetched.", _FULL_HISTORY)
        merge = (
            self._job.environ.get("GITHUB_SHA") if self._job.event_name == "pull_request" else ""
        )
        if merge and repo.resolve(f"{merge}^2") == head:
            return repo.text("rev-parse", f"{merge}^1")
        return self.tip(pull.base.ref)

    def fork_point(self, base: str, head: str) -> str:
        if found := self.repo.text("merge-base", base, head, allow=(1,)):
            return found
        if self.repo.shallow:
            cause = "The checkout is shallow, lacks the merge base, and could not be deepened."
            raise CouncilError(cause, _FULL_HISTORY)
        raise CouncilError("The pull request shares no history with its base branch.")

    def deepen(self) -> None:
        if not self.repo.shallow:
            return
        try:
            self._fetch("--unshallow", _REMOTE, self.repo.head() or "HEAD")
        except GitError as error:
            self._job.warn(f"History is unknown: the checkout is shallow. {error} {_FULL_HISTORY}")

    def fetch(self, ref: str, commit: str) -> bool:
        """By id first, since the ref may have moved on."""
        for wanted in (commit, ref):
            self._fetch(_REMOTE, wanted, allow=(1, 128))
            if self.repo.resolve(commit):
                return True
        return False

    def tip(self, branch: str, refresh: bool = False) -> str:
        tracking = f"refs/remotes/{_REMOTE}/{branch}"
        if not refresh and (known := self.repo.resolve(tracking)):
            return known
        self._fetch(_REMOTE, f"+refs/heads/{branch}:{tracking}")
        return self.repo.text("rev-parse", "--verify", tracking)

    def default_branch(self) -> str:
        """A scheduled run's event may not name the repository, but it runs on that branch."""
        repository = self._job.event.repository
        named = repository and repository.default_branch
        if branch := named or self._job.environ.get("GITHUB_REF_NAME") or self.repo.branch():
            return branch
        raise CouncilError("The event does not name the default branch.")

    @contextmanager
    def workspace(self, commit: str, with_files: bool = False) -> Iterator[Workspace]:
        """Settings, ignore rules and decisions as of a trusted commit.

        Without its files, the work tree costs nothing and holds only what council writes.
        """
        user_toml = self._user_settings(commit)
        environ = {**self._job.environ, "COUNCIL_BASE": commit}
        configuration = load(environ, self._read(commit, REPOSITORY_FILE), user_toml)
        base = commit if not with_files else "HEAD"  # with files, it may be a commit of our own
        self._job.links = replace(
            self._job.links, base=base, records=configuration.settings.records
        )
        folder = Path(tempfile.mkdtemp(prefix="council-work-", dir=self._job.temp)).resolve()
        try:
            adding = ("add", "--detach", "--no-checkout", str(folder), commit)
            self.repo.run("worktree", *adding, env=self._env)
            repo = Repository(folder)
            files = with_files or configuration.settings.context_command
            options = ("-u", "--no-sparse-checkout") if files else ()
            repo.run("read-tree", "--reset", *options, commit, env=self._env)
            workspace = Workspace(repo, configuration, environ, folder)
            yield workspace if with_files else workspace.at(commit)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            self.repo.run("worktree", "remove", "--force", str(folder), allow=(128,))

    def commit(self, parent: str, files: Mapping[str, bytes], message: str) -> str:
        """A commit that adds these files, made without a work tree; the parent if it has them."""
        repo = self.repo
        with tempfile.TemporaryDirectory(dir=self._job.temp) as scratch:
            copies = [Path(scratch, str(number)) for number in range(len(files))]
            for copy, content in zip(copies, files.values(), strict=True):
                copy.write_bytes(content)
            listed = b"".join(os.fsencode(copy) + b"\n" for copy in copies)
            blobs = repo.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed)
        placed = [("100644", blob) for blob in blobs.decode().split()]
        tree = overlay(repo, parent, dict(zip(files, placed, strict=True)))
        if tree == repo.resolve(parent, "tree"):
            return parent
        roles = ("AUTHOR", "COMMITTER")
        identity = {f"GIT_{role}_{key}": _COMMITTER[key] for role in roles for key in _COMMITTER}
        made = repo.run("commit-tree", tree, "-p", parent, "-m", message, env=identity)
        return made.decode().strip()

    def made_by_council(self, commit: str) -> bool:
        return self.repo.text("log", "-1", "--format=%ce", commit) == _COMMITTER["EMAIL"]

    def push(self, commit: str, branch: str) -> None:
        """Never forced: git refuses if the branch has moved."""
        self.repo.run("push", "--quiet", _REMOTE, f"{commit}:refs/heads/{branch}", env=self._env)

    def _fetch(self, *arguments: str, allow: tuple[int, ...] = ()) -> None:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules")
        self.repo.run("fetch", *options, *arguments, env=self._env, allow=allow)

    def _read(self, commit: str, path: str) -> bytes:
        if not (file := list_tree(self.repo, commit, literal(path)).get(path)):
            return b""
        if not file.regular:
            raise CouncilError(f"{path} is a link, which is not followed.", "Make it a file.")
        return self.repo.run("cat-file", "blob", file.blob)

    def _user_settings(self, commit: str) -> bytes | None:
        """Where COUNCIL_CONFIG names a file of the repository, the trusted commit's version."""
        if not (named := self._job.environ.get("COUNCIL_CONFIG")):
            return None
        location = Path(os.path.normpath(self._job.folder / Path(named).expanduser()))
        roots = (self.repo.root.resolve(), Path(self._job.environ.get("GITHUB_WORKSPACE", "")))
        if not (root := next(filter(location.is_relative_to, roots), None)):
            return read_file(location)
        path = location.relative_to(root).as_posix()
        if content := self._read(commit, path):
            return content
        # An earlier step may have written it. A link on the way would be tracked in its place.
        tracked = list_tree(self.repo, "HEAD", literal(path.partition("/")[0]))
        ways = {each.lower() for each in (path, *map(Path.as_posix, Path(path).parents))}
        if location.is_file() and not ways & {each.lower() for each in tracked}:
            return read_file(location)
        self._job.warn(f"COUNCIL_CONFIG names {path}, which the base branch does not have.")
        return b""


def push_failure(error: GitError) -> str:
    """The server's own words, which come before git's closing line."""
    said = [row for row in error.stderr.splitlines() if not row.startswith(("To ", "hint:"))]
    return f"git said: {clip(' '.join(said), 300).rstrip('.')}."
