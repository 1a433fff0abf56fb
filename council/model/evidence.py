"""The numbered items a panel is shown, and what a record keeps of them."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple

from pydantic import StringConstraints

from council.model.base import Model, digest

# Ids read from a record are handed to git, so they must be nothing but ids.
ObjectId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{7,64}$")]

LineSpan = tuple[int, int]  # the first and the last line

NOT_UTF8 = "not UTF-8 text, so some characters are shown as byte escapes"
"""The reason of an omission that a notice repeats."""

GUTTER = r" *+(?:old )?+(\d++) ([-+|])(?: |$)"
"""Matches the number and the mark that `numbered` puts before a line."""
GAP = "@@"
"""The row that stands between two stretches of numbered lines."""
_NUMBER_WIDTH = 4
_NUMBERED = re.compile(rf"^{GUTTER}(.*)$", re.MULTILINE)


class Line(NamedTuple):
    """A line a seat can cite. A removed line has its old number, any other its new one."""

    number: int
    mark: str  # "+" added, "-" removed, "|" unchanged
    text: str


def numbered(lines: Iterable[Line]) -> str:
    """A removed line's number is written as `old 12`, so that nobody takes it for today's."""
    labelled = [(f"old {x.number}" if x.mark == "-" else str(x.number), x) for x in lines]
    width = max([_NUMBER_WIDTH, *(len(label) for label, _ in labelled)])
    return "\n".join(f"{label:>{width}} {x.mark} {x.text}".rstrip() for label, x in labelled)


def parse_numbered(text: str) -> list[Line]:
    return [Line(int(number), mark, rest) for number, mark, rest in _NUMBERED.findall(text)]


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: only a line feed ends one."""
    return text.removesuffix("\n").split("\n")


def file_lines(text: str) -> list[Line]:
    return [Line(number, "|", row.rstrip("\r")) for number, row in enumerate(split_lines(text), 1)]


def spans_of(numbers: Iterable[int]) -> list[LineSpan]:
    """The first and last of each run of consecutive numbers."""
    spans: list[LineSpan] = []
    for number in sorted(set(numbers)):
        first = spans.pop()[0] if spans and spans[-1][1] == number - 1 else number
        spans.append((first, number))
    return spans


class EvidenceRef(Model):
    """An item as recorded: where it came from, and its text only where git cannot give it back."""

    id: str = ""
    kind: str
    title: str
    why: str = ""
    path: str | None = None
    commit: ObjectId | None = None
    blob: ObjectId | None = None
    before: ObjectId | None = None  # the blob that a diff starts from, if no anchor names it
    spans: list[LineSpan] = []  # first and last lines shown, when not the whole file
    part: int | None = None  # set when only one part of a split review sees the item
    cut: bool = False
    excerpt: str | None = None


class Evidence(EvidenceRef):
    """An item as sent. Repository lines in `text` are in the form `numbered` gives."""

    text: str
    in_force: bool = True  # false for a decision that no longer stands, or never did


class Omission(Model):
    """Something left out or cut.

    `unread` marks a changed file that no seat saw: "diff" rules out an approval, and
    "untracked" (not part of the diff, but perhaps of the change) fails only the gate.
    """

    what: str
    reason: str
    unread: Literal["diff", "untracked"] | None = None


class Fact(Model):
    """A finding that comes from git or the decision log, not from a model."""

    kind: Literal["tried-before", "perhaps-forgotten", "secret", "decision", "tripwire", "since"]
    text: str
    path: str | None = None
    line: int | None = None
    commit: ObjectId | None = None
    decision: str | None = None
    why: str | None = None  # why that decision bears on the change
    rule: str | None = None  # the sentence that states its rule; only for the leading decisions


class AnchoredFile(Model):
    path: str
    old_path: str | None = None
    before: ObjectId | None = None  # blob ids; None where the file is absent
    after: ObjectId | None = None
    added: int = 0
    removed: int = 0


class Anchor(Model):
    """The code a deliberation saw. `head` and `tree` are hints: a squash erases them."""

    base: ObjectId | None = None
    head: ObjectId | None = None
    tree: ObjectId | None = None
    branch: str | None = None
    patch: str | None = None  # fingerprint of the changed lines, without their numbers
    uncommitted: bool = False  # the tree held edits that were in no commit yet
    files: list[AnchoredFile] = []
    subjects: list[str] = []  # fingerprints of the branch's commit subjects, which a rebase keeps

    def path_before(self, path: str) -> str:
        """The name that a file has at the base."""
        return next((x.old_path for x in self.files if x.path == path and x.old_path), path)

    def had(self, subject: str) -> bool:
        return subject_fingerprint(subject) in self.subjects


def subject_fingerprint(subject: str) -> str:
    return digest(subject)[:8]


class EvidencePack(Model):
    """All the evidence for one deliberation, already redacted."""

    items: list[Evidence]
    anchor: Anchor
    omitted: list[Omission] = []
    facts: list[Fact] = []
    related: list[str] = []

    @property
    def parts(self) -> list[int]:
        """The parts of a split review; empty when one call holds everything."""
        return sorted({item.part for item in self.items if item.part is not None})

    def shown_in(self, part: int | None) -> list[Evidence]:
        return [item for item in self.items if item.part in (None, part)]
