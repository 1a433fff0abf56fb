"""Why a decision needs another look."""

from dataclasses import asdict, dataclass
from typing import Literal

from council.model.evidence import Fact

ReasonKind = Literal[
    "reverted", "tripwire", "deleted", "fixes", "churn", "review-date", "no-outcome"
]


@dataclass(frozen=True)
class DueReason:
    kind: ReasonKind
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
