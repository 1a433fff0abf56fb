"""Why a decision needs another look."""

from dataclasses import asdict, dataclass

from council.model.evidence import Fact


@dataclass(frozen=True)
class DueName:
    """A path or an identifier in a record, and the commit that removed it or brought it in."""

    name: str
    line: int | None  # in the ADR
    commit: str
    path: str  # the file that had it, or has it


@dataclass(frozen=True)
class DueReason:
    kind: str  # its key in `staleness.rules.RULES`
    key: str  # stays the same while the cause does, so that an entry can settle it
    text: str
    commit: str | None = None
    path: str | None = None
    line: int | None = None
    command: str = ""  # what to run next
    names: tuple[DueName, ...] = ()  # for `drift` and `shipped`, whose `path` is the record's
    strength: float = 1  # orders reasons of one kind: the share of the named code that went or came

    @property
    def fact(self) -> Fact:
        """The reason as an event in the code, so without a place that is in the record."""
        path, line = (None, None) if self.names else (self.path, self.line)
        return Fact(kind="since", text=self.text, path=path, line=line, commit=self.commit)

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if name != "key"}
