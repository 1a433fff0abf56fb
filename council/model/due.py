"""Why a decision needs another look."""

from dataclasses import asdict, dataclass

from council.model.evidence import Fact


@dataclass(frozen=True)
class DueReason:
    kind: str  # its key in `staleness.rules.RULES`
    key: str  # stays the same while the cause does, so that an entry can settle it
    text: str
    commit: str | None = None
    path: str | None = None
    line: int | None = None
    command: str = ""  # what to run next

    @property
    def fact(self) -> Fact:
        return Fact(
            kind="since", text=self.text, path=self.path, line=self.line, commit=self.commit
        )

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if name != "key"}
