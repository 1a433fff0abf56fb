"""Finds the values of Kubernetes Secrets, with or without the line that says `kind: Secret`."""

import re
from collections.abc import Iterator

from council.privacy.secrets.key_files import structured_values
from council.privacy.secrets.spans import Span, rows_of
from council.privacy.secrets.values import encodes_text, is_generated

_SECRET = re.compile(r"""kind"?: *["']?Secret\b""")
_DOCUMENT = re.compile(r"(?:(?!^ *---).*\n?)+", re.MULTILINE)
_DATA = re.compile(r"""( *)"?(data|stringData)"?: *(\{.*|#.*)?""")
_INLINE_VALUE = re.compile(r""": *["']?([^\s"',{}]+)""")
_ENCODED_FIELD = re.compile(
    r"""\n ++"?([\w.-]++)"?: ++["']?([A-Za-z0-9+/]{6,}+={0,2})["']?,?[ \r]*+$""", re.MULTILINE
)
_CHECKSUM = re.compile(r"(?i)sum|hash|digest|sha|md5|integrity|public|etag|bundle")


def manifest_secrets(text: str) -> Iterator[Span]:
    if "stringData" in text or _SECRET.search(text):
        for document in _DOCUMENT.finditer(text):
            yield from _data_values(document[0], document.start())
    for field in _ENCODED_FIELD.finditer(f"\n{text}"):
        name, value = field.groups()
        padded = value.endswith("=") and len(value) % 4 == 0 and len(value) >= 16
        encoded = padded or (encodes_text(value) and (is_generated(value) or "=" in value))
        if encoded and not _CHECKSUM.search(name):
            yield field.start(2) - 1, field.end(2) - 1, ""


def _data_values(document: str, offset: int) -> Iterator[Span]:
    secret = bool(_SECRET.search(document))
    depth = None  # the indentation of the `data:` line that the row is under
    for start, row in rows_of(document, offset):
        if depth is not None and (not row or row[: depth + 1].isspace()):
            yield from structured_values(row, start, every_field=True)
        elif (data := _DATA.fullmatch(row)) and (secret or data[2] == "stringData"):
            depth = len(data[1])
            for field in _INLINE_VALUE.finditer(row, data.start(3)) if data[3] else ():
                yield start + field.start(1), start + field.end(1), ""
        else:
            depth = None
