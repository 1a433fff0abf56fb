"""The repository and settings that every use case starts from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from council.config.load import Configuration, load, repository_file
from council.model.entry import Entry, UnreadableEntry
from council.model.errors import CouncilError
from council.model.settings import Settings
from council.model.state import EntrySummary
from council.privacy.ignore import current_rules
from council.privacy.redaction import Redactor
from council.privacy.screen import Screen
from council.repo.repository import Repository, decode
from council.repo.subject import Subject, default_branches, worktree_subject
from council.store.history import summaries_at

Summaries = tuple[Sequence[EntrySummary], Sequence[UnreadableEntry]]


@dataclass(frozen=True)
class PinnedCommit:
    """A commit that is read in place of the work tree, as for a pull request or a backtest."""

    commit: str  # the decisions and the ignore rules come from here
    entries: Sequence[Entry] = ()  # further entries that the caller trusts
    code: Subject | None = None  # the code that the decisions are checked against
    folder: str = ""  # if set, the log holds only the decision in this folder
    summaries: dict[str, Summaries] = field(default_factory=dict)  # by folder; copies share it


@dataclass(frozen=True)
class Workspace:
    repo: Repository
    configuration: Configuration
    environ: Mapping[str, str]
    cwd: Path
    pinned: PinnedCommit | None = None  # None reads the work tree

    @classmethod
    def open(
        cls, folder: Path | None = None, environ: Mapping[str, str] | None = None
    ) -> "Workspace":
        cwd = (folder or Path.cwd()).resolve()
        if not cwd.is_dir():
            raise CouncilError(f"{cwd} is not a folder.")
        return cls.of(Repository(cwd), cwd, os.environ if environ is None else environ)

    @classmethod
    def of(cls, repo: Repository, cwd: Path, environ: Mapping[str, str]) -> "Workspace":
        return cls(repo, load(environ, repository_file(repo.root)), environ, cwd)

    def at(
        self, commit: str, entries: Sequence[Entry] = (), code: Subject | None = None
    ) -> "Workspace":
        """The same repository and settings, pinned to a commit."""
        return replace(self, pinned=PinnedCommit(commit, entries, code))

    def trusting(self, entries: Sequence[Entry]) -> "Workspace":
        """Adds entries to a pinned commit's log. A work tree already holds its own."""
        return replace(self, pinned=replace(self.pinned, entries=entries)) if self.pinned else self

    def narrowed_to(self, folder: str) -> "Workspace":
        """Leaves only the decision in this folder in a pinned commit's log."""
        assert self.pinned
        return replace(self, pinned=replace(self.pinned, folder=folder))

    @property
    def read_at_commit(self) -> str | None:
        return self.pinned.commit if self.pinned else None

    @property
    def trusted_entries(self) -> Sequence[Entry]:
        return self.pinned.entries if self.pinned else ()

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    @cached_property
    def redact(self) -> Redactor:
        return Redactor(self.environ, self.settings.key_variables, self.settings.header_secrets)

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.redact, current_rules(self.repo, self.read_at_commit))

    @property
    def pinned_summaries(self) -> Summaries:
        """The entries of the pinned commit. They cannot change, so they are read once."""
        assert self.pinned
        folder, read = self.pinned.folder or self.settings.records, self.pinned.summaries
        if folder not in read:
            read[folder] = summaries_at(
                self.repo, self.pinned.commit, folder, self.screen.summaries
            )
        return read[folder]

    @cached_property
    def default_branches(self) -> dict[str, str]:
        return default_branches(self.repo, self.settings.base)

    def code_today(self) -> Subject:
        """The code that decisions are checked against: by default the checkout, with its edits."""
        if self.pinned and self.pinned.code:
            return self.pinned.code
        return worktree_subject(self.repo, self.settings.records)

    def relative(self, path: str) -> str:
        """A typed path, made relative to the repository's root. Links are not followed."""
        location = Path(os.path.normpath(self.cwd / path))
        for candidate in (location, location.parent.resolve() / location.name):
            if candidate.is_relative_to(root := self.repo.root.resolve()):
                return decode(os.fsencode(candidate.relative_to(root).as_posix()))
        raise CouncilError(f"{path} is outside the repository.")
