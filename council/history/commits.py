"""What the index tells of a commit, and of what it did to a path."""

from datetime import UTC, datetime
from typing import NamedTuple

from council.history import messages

_MOST_IN_A_FOCUSED_COMMIT = 30


class PastCommit(NamedTuple):
    """Sorts oldest first, with parents before their children whatever the dates say."""

    clock: int
    sha: str
    time: int  # when it was committed, in seconds since 1970
    subject: str
    reverts: str | None  # the hash it names, maybe short or empty; None unless it is a revert
    joined_paths: str

    @property
    def paths(self) -> list[str]:
        """Every file it touched, by the name that file had then."""
        return self.joined_paths.split("\0") if self.joined_paths else []

    @property
    def is_focused(self) -> bool:
        """Whether it touched few enough files to say something about each pair of them."""
        return self.joined_paths.count("\0") < _MOST_IN_A_FOCUSED_COMMIT

    @property
    def is_revert(self) -> bool:
        return self.reverts is not None

    @property
    def is_fix(self) -> bool:
        return messages.is_fix(self.subject)

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(min(self.time, 2**35), UTC).date().isoformat()


class Touch(NamedTuple):
    """What one commit did to one path."""

    commit: PastCommit
    path: str
    status: str  # A added, M or T modified, D deleted, R renamed from `other`, > renamed to it
    other: str
    before: str  # blob ids; empty where the file is absent
    after: str


class Fate(NamedTuple):
    """What became of a path. With neither field set, history does not know it."""

    path: str | None  # its name at the tip; None if it is gone
    commit: PastCommit | None  # the commit that last renamed it, or that deleted it


class DefinitionChange(NamedTuple):
    """A commit that added or removed the definition of a name."""

    commit: PastCommit
    added: bool
    path: str
