"""Recognises the pages and exports that council wrote. They quote decisions, and are not code."""

import re
from hashlib import sha256

from council.model.base import digest
from council.model.seal import Seal

PAGE_SEAL = Seal(
    "\n<!-- council {label} {checksum} -->\n",
    re.compile(
        r"\n(?:<!--|/\*) council (?P<label>page|site) (?P<checksum>[0-9a-f]{16}) (?:-->|\*/)\n\Z"
    ),
    lambda text: sha256(text.encode(errors="replace")).hexdigest()[:16],
)
EXPORT_SEAL = Seal(
    "\n\n<!-- council export: {label} {checksum} -->\n",
    re.compile(r"(?m)^<!-- council export: (?P<label>\S+) (?P<checksum>[0-9a-f]{12}) -->[ \t\r]*$"),
    lambda text: digest(text.split())[:12],  # wrapping lines anew is not an edit
)
_PAGE_NAME = re.compile(
    r"(?i).*\.html?|(?:.*/)?(?:assets/(?:site\.css|page\.js|search\.js)"
    r"|search/(?:catalog|text-\d+-of-\d+)\.js)"
)
_EXPORT_NAME = re.compile(r"(?:.*/)?\d+-[^/]*\.md")


def is_page_name(path: str) -> bool:
    return bool(_PAGE_NAME.fullmatch(path))


def may_be_own_output(path: str) -> bool:
    return is_page_name(path) or bool(_EXPORT_NAME.fullmatch(path))


def is_own_output(path: str, content: bytes) -> bool:
    """Whether the file has a name that council gives, and a seal that fits its content."""
    if not may_be_own_output(path):
        return False
    seal = PAGE_SEAL if is_page_name(path) else EXPORT_SEAL
    sealed = seal.read(content.decode("utf-8-sig", errors="replace"))
    return sealed is not None and not sealed.edited
