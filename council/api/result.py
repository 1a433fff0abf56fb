"""The result of an API call that adds an entry to the log."""

from dataclasses import dataclass

from council.app.log.recording import Recorded


@dataclass(frozen=True, repr=False)
class Result(Recorded):
    """The new entry, with shortcuts to its id, path, verdict and gate."""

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
        synthesis = self.entry.synthesis
        return bool(synthesis and synthesis.gate and synthesis.gate.passed)

    def __repr__(self) -> str:
        return f"Result(id={self.id!r}, kind={self.entry.meta.kind!r}, verdict={self.verdict!r})"
