"""Replaces long stretches of base64 in a line with a mark that says what was there."""

import base64
import re

from council.model.base import digest
from council.model.data_files import is_program

_SHORTEST_MEDIA = 200
_SHORTEST_OTHER = 2_000  # anything shorter costs little to show, and may be code
_BASE64 = re.compile(
    r"(?:(?P<uri>data:(?P<type>[\w.+/-]{0,80})(?:;[\w=-]{1,40}){0,3};base64,)|(?<![\w+/]))"
    rf"(?P<data>[A-Za-z0-9+/]{{{_SHORTEST_MEDIA},}}+={{0,2}})"
)
_MEDIA_TYPE = re.compile(r"(?:image|font|audio|video)/|application/(?:pdf|json$|(?:x-)?font)")
_MEDIA_START = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"wOF", b"%PDF", b"OggS", b"ID3")
_TEXT_TYPES = ("image/svg+xml", "application/json")  # a picture, and a source map


def without_embedded_data(line: str) -> str:
    return _BASE64.sub(_marked, line) if len(line) >= _SHORTEST_MEDIA else line


def embeds_unknown_data(line: str) -> bool:
    """Whether what is left out of this line is not plainly a picture, a font or the like."""
    if len(line) < _SHORTEST_OTHER:
        return False
    return any(_is_long(found) and not _is_media(found) for found in _BASE64.finditer(line))


def _marked(found: re.Match[str]) -> str:
    if not (_is_media(found) or _is_long(found)):
        return found[0]
    data = found["data"]
    # The checksum lets a reader tell whether the data on two lines is the same.
    mark = f"[left out by council: {len(data):,} characters of base64, checksum {digest(data)[:6]}]"
    return (found["uri"] or "") + mark


def _is_long(found: re.Match[str]) -> bool:
    data = found["data"]
    mixed_case = data not in (data.lower(), data.upper())
    return len(data) >= _SHORTEST_OTHER and bool(found["uri"] or mixed_case)


def _is_media(found: re.Match[str]) -> bool:
    start = base64.b64decode(found["data"][: _SHORTEST_MEDIA - 4])
    if start.startswith(_MEDIA_START):
        return True
    if not _MEDIA_TYPE.match(found["type"] or "") or is_program(start):
        return False
    if found["type"] in _TEXT_TYPES:
        return start.lstrip().startswith((b"<", b"{"))
    return not start.isascii() or b"\0" in start
