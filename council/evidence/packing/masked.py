"""Tells when redaction hid more of a change than a secret's value."""

import re
from collections.abc import Iterator

from council.model.evidence import parse_numbered
from council.privacy.secrets.paths import is_key_store
from council.privacy.secrets.spans import MASK
from council.repo.diff import FileChange

# A substitution, a call, or an operator of the shell. A password may hold any one of these signs.
_EXECUTES = re.compile(r"[$<]\(|`.+`|\$\{?IFS|\w\(.*\)|[;|&]\s|\s[;|&<>]|\|(?:ba|z)?sh\b")


def hides_behaviour(change: FileChange, text: str, redacted: str) -> bool:
    """Whether redaction hid what a changed line does. Both texts are the numbered diff."""
    if text == redacted or change.after is None:
        return False
    every_value_hidden = is_key_store(change.path)
    for row, shown in zip(text.split("\n"), redacted.split("\n"), strict=False):
        if row == shown or not (lines := parse_numbered(row)) or lines[0].mark == "|":
            continue
        if any(map(_EXECUTES.search, _hidden_pieces(row, shown))):
            return True
        rest = "".join(line.text for line in parse_numbered(shown)).replace(MASK, "")
        wholly = not re.search(r"\w", rest.replace("\\n", ""))
        if lines[0].mark == "+" and (wholly or every_value_hidden):
            return True
        # Taking a key out is welcome; taking out a line of several words may change anything.
        if wholly and len(lines[0].text.split()) > 1:
            return True
    return False


def why_masked(path: str) -> str:
    if is_key_store(path):
        return "its values are hidden as secrets, so keep other settings in another file"
    return "redaction hid what a changed line does"


def _hidden_pieces(row: str, shown: str) -> Iterator[str]:
    first, *rest = shown.split(MASK)
    row = row.removeprefix(first)
    if rest:
        row = row.removesuffix(rest.pop())
    for visible in filter(None, rest):
        piece, _, row = row.partition(visible)
        yield piece
    yield row
