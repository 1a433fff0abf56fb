"""What adding to the log gives back."""

from dataclasses import dataclass

from council.app.log.recording import Recorded


@dataclass(frozen=True, repr=False)
class Result(Recorded):
    """The new entry, with its most wanted parts at hand."""

    @classmethod
    def of(cls, recorded: Recorded) -> "Result":
        return cls(**vars(recorded))

    @property
    def id(self) -> str:
        """The decision's id, which every other method accepts."""
        return self.entry.meta.decision

    @property
    def path(self) -> str:
        """The entry's folder, from the repository's root."""
        return self.entry.path

    @property
    def verdict(self) -> str | None:
        """None for a ruling or an outcome."""
        return self.entry.synthesis.verdict if self.entry.synthesis else None

    @property
    def passed(self) -> bool:
        """Whether the gate passed. Only an approved change can pass it."""
        said = self.entry.synthesis
        return bool(said and said.gate and said.gate.passed)

    def __repr__(self) -> str:
        return f"Result(id={self.id!r}, kind={self.entry.meta.kind!r}, verdict={self.verdict!r})"
