"""What a commit's message says about it."""

import re

from council.history.pull_numbers import reverted_numbers

_REVERT_SUBJECT = re.compile(
    r"\b(?:revert(?:s|ed|ing)?|back(?:s|ed|ing)?[ -]?out|roll(?:s|ed|ing)? back)\b"
    r"|^\W*(?:[\w()/-]+: *)?(?:undo|rollback)\b",
    re.IGNORECASE,
)
_REVERTED = re.compile(r"(?:reverts?|backed out) (?:commit |changeset )?([0-9a-f]{7,64})\b", re.I)
_REVERTING_BODY = re.compile(r"^(?:this (?:\w+ ){0,2})?reverts\b", re.I | re.MULTILINE)
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|crash(?:es)?|CVE-\d)", re.I)
_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|lint\w*|format\w*|whitespace|docs?|docstring)\b", re.I
)
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id|Cc|git-svn-id): .*\n?", re.I | re.MULTILINE)
# A squash lists each commit's header, and council's own commits, whose ids give a verdict away.
_SQUASH_NOISE = re.compile(
    r"^(?:commit [0-9a-f]{40,}\nAuthor: .*\nDate: .*|[ *]*docs\(council\): record .*)\n*", re.M
)
_FEWEST_WORDS = 3
_ROUTINE = re.compile(
    r"^\W*(?:\w+(?:\(.*\))?: )?(?:initial|first commit|wip|misc|minor|clean|tidy|refactor|lint"
    r"|(?:re)?format|style|renam|mov(?:e|ing)|bump|release|chore|address|apply suggestion"
    r"|update \S+(?: \(#\d+\))?$)|\b(?:typos?|whitespace|formatting|type hints?)\b",
    re.I,
)
_BOILERPLATE = re.compile(r"This reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?")


def split(message: str) -> tuple[str, str]:
    """The subject and the body, less the trailers, which hold addresses and no reasons."""
    subject, _, body = _SQUASH_NOISE.sub("", message).strip().partition("\n")
    return subject.strip(), _TRAILER.sub("", body).strip() if body else ""


def reverted(subject: str, body: str) -> str | None:
    """The hash a revert names, as written; empty if it names none; None if it is no revert."""
    if named := _REVERTED.search(f"{subject}\n{body}"):
        return named[1].lower()
    in_body = _REVERTING_BODY.search(body) and reverted_numbers("", body)
    return "" if in_body or _REVERT_SUBJECT.search(subject) else None


def is_fix(subject: str) -> bool:
    found = _FIX.search(subject)
    return bool(found and not subject[found.end() :][:1].isalpha()) and not _COSMETIC.search(
        subject
    )


def says_something(subject: str, body: str) -> bool:
    """Whether a message tells more than that some file was changed or tidied."""
    if len(body.split()) >= _FEWEST_WORDS:
        return True
    return len(subject.split()) >= _FEWEST_WORDS and not _ROUTINE.search(subject)


def stated_reason(body: str) -> str:
    return _BOILERPLATE.sub("", body).strip()
