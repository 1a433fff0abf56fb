"""The runner's clone, and work trees made from it that hold nothing of a pull request.

The job's own checkout is never read or written. Its files could change what git reports
(`.gitattributes`), or be run by a command that the job's settings name.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import Job
from council.app.workspace import Workspace
from council.config.load import REPOSITORY_FILE, load, read_file
from council.model.errors import CouncilError
from council.repo.detached import temporary_worktree
from council.repo.objects import list_tree, read_blob
from council.repo.remote import Remote
from council.repo.repository import GitError, Repository, literal
from council.repo.subject import Subject, commit_subject, fork_point


class RunnerClone:
    def __init__(self, job: Job) -> None:
        """Opens the clone, and fetches its history if it is shallow."""
        self._job = job
        try:
            self.repo = Repository(job.folder.resolve())
        except GitError:
            raise
        except CouncilError:
            cause = "The repository is not checked out."
            raise CouncilError(cause, job.remedies.no_checkout) from None
        self.remote = Remote(self.repo, job.server_url, job.git_login)
        try:
            if self.repo.shallow:
                self.remote.unshallow()
        except GitError as error:
            remedy = job.remedies.no_history
            job.result.warn(f"History is unknown: the checkout is shallow. {error} {remedy}")

    def base_of(self, pull: PullRequest) -> str:
        """Fetches the pull request's head, and returns the tip of its base branch.

        The base that an event names can be out of date, which would leak other work into the diff.
        """
        if not self.remote.ensure_commit(pull.head, pull.head_ref):
            cause = f"The commit {pull.head[:7]} could not be fetched."
            raise CouncilError(cause, self._job.remedies.no_history)
        merge = self._job.test_merge
        merges_head = merge and self.repo.resolve(f"{merge}^2") == pull.head
        base = self.repo.resolve(f"{merge}^1") if merges_head else None
        base = base or self._job.base_commit
        return base or self.remote.tip(pull.base_branch, refresh=self._job.clone_is_reused)

    def subject(self, pull: PullRequest, base: str) -> Subject:
        """Returns what the pull request has changed since it left the base branch."""
        if start := fork_point(self.repo, base, pull.head):
            return commit_subject(self.repo, start, pull.head, pull.head_branch)
        if self.repo.shallow:
            cause = "The checkout is shallow, lacks the merge base, and could not be deepened."
            raise CouncilError(cause, self._job.remedies.no_history)
        raise CouncilError("The pull request shares no history with its base branch.")

    def default_branch(self) -> str:
        if branch := self._job.default_branch or self.repo.branch():
            return branch
        raise CouncilError("The event does not name the default branch.")

    @contextmanager
    def workspace(self, commit: str, with_files: bool = False) -> Iterator[Workspace]:
        """Opens the settings, ignore rules and decisions of a trusted commit.

        Without its files, the work tree costs nothing and holds only what council writes.
        """
        user_toml = self._user_settings(commit)
        environ = {**self._job.environ, "COUNCIL_BASE": commit}
        configuration = load(environ, self._read(commit, REPOSITORY_FILE), user_toml)
        files = with_files or bool(configuration.settings.context_command)
        with temporary_worktree(self.repo, commit, self._job.temp, files, self.remote.env) as repo:
            workspace = Workspace(repo, configuration, environ, repo.root)
            yield workspace if with_files else workspace.at(commit)

    def _read(self, commit: str, path: str) -> bytes:
        if not (file := list_tree(self.repo, commit, literal(path)).get(path)):
            return b""
        if not file.regular:
            raise CouncilError(f"{path} is a link, which is not followed.", "Make it a file.")
        return read_blob(self.repo, file.blob)

    def _user_settings(self, commit: str) -> bytes | None:
        """Reads the file that COUNCIL_CONFIG names: from `commit`, if it is in the repository."""
        if not (named := self._job.environ.get("COUNCIL_CONFIG")):
            return None
        location = Path(os.path.normpath(self._job.folder.resolve() / Path(named).expanduser()))
        roots = (self.repo.root.resolve(), self._job.folder)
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
        self._job.result.warn(f"COUNCIL_CONFIG names {path}, which the base branch does not have.")
        return b""
