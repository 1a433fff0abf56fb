"""Finds private keys in PEM form, even where a hunk shows only the middle or the end of one."""

import re
from collections.abc import Iterator

from council.privacy.secrets.spans import Span
from council.privacy.secrets.values import encodes_text

_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----((?:[^-]++|-(?!----)){0,400}+)"
)
_BODY = re.compile(
    r"(?<![\\A-Za-z0-9+/])(?:[A-Za-z0-9+/]{24,}=*|[A-Za-z0-9+/]{2,}+=+)|(?<=\\n)[A-Za-z0-9+/]{24,}=*"
)
_LAST_LINE = re.compile(r"""(?:\\n)?([A-Za-z0-9+/]++=*)(?:\\n)?["',+\\ \r]*\n?[ +\t"'-]*\Z""")
_FULL_LINE = re.compile(r"""(?m)\n[ \t"']*+([A-Za-z0-9+/]{64,76})(?:\\n)?["',+\\ \r]*+$""")
_BOUNDARY = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----")
_PUBLIC = re.compile(r"CERTIFICATE|PUBLIC KEY|SIGNATURE|CRL|PARAMETERS")


def private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text:
        return
    for key in re.finditer(_PRIVATE_KEY, text):
        for body in _BODY.finditer(text, *key.span(1)):
            yield *body.span(), "a private key"
    for end in re.finditer(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY", text):
        last = _LAST_LINE.search(text, max(0, end.start() - 110), end.start())
        if last and len(last[1]) % 4 == 0 and not last[1].isdigit():
            yield *last.span(1), ""


def key_lines(text: str) -> Iterator[Span]:
    """Full lines of base64 that are neither public nor encoded text, which could be a script."""
    text = f"\n{text}"  # a search for a line break is far quicker than one for `^`
    for start, end in outside_public_blocks(text):
        for line in _FULL_LINE.finditer(text, start, end):
            if line[1] not in (line[1].lower(), line[1].upper()) and not encodes_text(line[1]):
                yield line.start(1) - 1, line.end(1) - 1, ""


def outside_public_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The stretches between PEM boundaries, but for certificates, public keys and signatures."""
    start, opened = 0, ""
    for boundary in _BOUNDARY.finditer(text):
        closed = boundary[2] if boundary[1] == "END" else ""
        labels = [label for label in (opened, closed) if label]
        if not labels or not all(map(_PUBLIC.search, labels)):
            yield start, boundary.start()
        start, opened = boundary.end(), "" if closed else boundary[2]
    if not _PUBLIC.search(opened):
        yield start, len(text)
