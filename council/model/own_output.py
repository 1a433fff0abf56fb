"""Recognises the pages and exports that council wrote. They quote decisions, and are not code."""

import re

_NAME = re.compile(
    r"(?i).*\.(?:html?|md)|(?:.*/)?(?:assets/(?:site\.css|page\.js|search\.js)"
    r"|search/(?:catalog|text-\d+-of-\d+)\.js)"
)
_SEAL = re.compile(
    rb"\n(?:<!--|/\*) council (?:page|site|export: \S+) [0-9a-f]{12,16} (?:-->|\*/)\s*?(?:\n|\Z)"
)


def may_be_own_output(path: str) -> bool:
    return bool(_NAME.fullmatch(path))


def is_own_output(path: str, content: bytes) -> bool:
    """The name counts as well, so that a seal pasted into source code hides nothing."""
    return may_be_own_output(path) and bool(_SEAL.search(content))
