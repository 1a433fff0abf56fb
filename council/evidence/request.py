"""The inputs of evidence collection. Each is built once, by the code that knows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from council.model.evidence import Evidence, Fact
from council.model.state import Decision
from council.privacy.ignore import Visibility
from council.repo.repository import Repository
from council.repo.subject import Subject


@dataclass(frozen=True)
class Attachments:
    """The material that the user adds to a question or a change."""

    files: Sequence[str] = ()  # relative to the root, read from the work tree
    notes: Sequence[str] = ()
    context: str = ""  # sent, never recorded
    context_command: Sequence[str] | str | None = None


@dataclass(frozen=True)
class EvidenceRequest:
    """What the user asked, about which code, and how much of that code seats may see."""

    subject: Subject
    visibility: Visibility
    question: str | None = None  # None asks whether the change should merge
    with_diff: bool = True
    attachments: Attachments = Attachments()


@dataclass(frozen=True)
class Budget:
    """How much evidence the panel can read."""

    window: int = 100_000  # tokens of evidence that the smallest seat can take in one call
    most_parts: int | None = None  # for slow seats: what does not fit so many parts goes unread


@dataclass(frozen=True)
class Additions:
    """What a use case knows that the repository's files and history do not say."""

    decisions: Sequence[Decision] = ()  # the log, less the decision being made or revisited
    items: Sequence[Evidence] = ()  # sent ahead of anything found
    facts: Sequence[Fact] = ()  # shown with those from history
    focus: Sequence[str] = ()  # paths known to bear on the question, to excerpt first
    decisions_at: str | None = None  # the commit that they were read from, if not the work tree
    # A CI runner keeps no index, so a very large tree is searched in part, with these files' help.
    runner_checkout: Repository | None = None
