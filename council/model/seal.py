"""A comment with a checksum, which shows whether a generated file has been edited.

The file carries its own proof, so any copy of it can be checked without a list of files.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class SealedText:
    text: str  # without the seal
    label: str
    checksum: str
    edited: bool


@dataclass(frozen=True)
class Seal:
    """Writes and reads the seal of one kind of file.

    `footer` is a format string, and `pattern` finds it again. Both name a `checksum`, and may
    name a `label`.
    """

    footer: str
    pattern: re.Pattern[str]
    checksum: Callable[[str], str]

    def add(self, text: str, label: str = "") -> str:
        return text + self.footer.format(label=label, checksum=self.checksum(text))

    def read(self, content: str) -> SealedText | None:
        """Checks the last seal in `content`, if any. A change of line endings is not an edit."""
        content = content.replace("\r\n", "\n")
        if not (seals := list(self.pattern.finditer(content))):
            return None
        last = seals[-1]
        text = content[: last.start()] + content[last.end() :]
        label, checksum = last.groupdict().get("label", ""), last["checksum"]
        return SealedText(text, label, checksum, edited=self.checksum(text) != checksum)
