"""What to collect evidence about."""

from collections.abc import Sequence
from dataclasses import dataclass

from council.model.evidence import Evidence, Fact
from council.model.state import Decision
from council.privacy.redaction import Redactor
from council.repo.subject import Subject


@dataclass(frozen=True)
class EvidenceRequest:
    subject: Subject
    redact: Redactor
    records: str  # the records' folder, which is never evidence as files or as a diff
    question: str | None = None  # None asks whether the change should merge
    with_diff: bool = True
    with_history: bool = True  # False collects as if the repository had no past
    with_support: bool = True  # False looks for no related code, commit or decision
    files: Sequence[str] = ()  # named by the user, relative to the root, read from the work tree
    notes: Sequence[str] = ()
    context: str = ""  # sent, never recorded
    window: int = 100_000  # tokens of evidence that the smallest seat can take in one call
    most_parts: int | None = None  # for slow seats: what does not fit so many parts goes unread
    decisions: Sequence[Decision] = ()  # the log, less the decision being made or revisited
    given: Sequence[Evidence] = ()  # items from the use case, sent ahead of anything found
    facts: Sequence[Fact] = ()  # findings from the use case, shown with those from history
    focus: Sequence[str] = ()  # paths known to bear on the question, to excerpt first
    hidden: Sequence[str] = ()  # paths kept from the seats on top of `.councilignore`
    read_at_commit: str | None = None  # a commit whose ignore rules apply in place of the subject's
    context_command: Sequence[str] | str | None = None
