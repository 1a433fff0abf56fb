"""Compares words whatever their case and accents."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def any_of(words: str) -> str:
    """A pattern for folded text that matches any of these comma-separated patterns."""
    return f"(?:{'|'.join(fold(word.strip()) for word in words.split(','))})"
