"""Small text helpers that several layers need."""

import re
import unicodedata

CHARS_PER_TOKEN = 3.2


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, with a cut shown by an ellipsis."""
    line = one_line(text)
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def slug(text: str, limit: int = 48) -> str:
    """A name that is safe in any file system and URL; empty if the text has no Latin letters."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = "-".join(re.findall(r"[a-z0-9]+", plain.lower()))
    return words if len(words) <= limit else words[: limit + 1].rsplit("-", 1)[0][:limit]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def estimate_tokens(text: str) -> int:
    """Estimates high. It counts bytes, since some scripts take a token for each character."""
    return int(len(text.encode(errors="replace")) / CHARS_PER_TOKEN) + 1


def word_overlap(first: str, second: str) -> float:
    """The share of the shorter text's words that the other has too."""
    ours, theirs = (set(re.findall(r"\w{3,}", text.lower())) for text in (first, second))
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))
