"""Makes page names and vets web addresses, since ids and text from a record are untrusted."""

import re
from functools import cache
from hashlib import sha256

from council.model.text import slug

_OWN_ID = re.compile(r"\d{4}-\d\d-\d\d(-[a-z0-9]{1,48}){1,24}")


@cache
def page_name(decision: str) -> str:
    """Returns a file name that is safe everywhere, even for ids that differ only by case."""
    if len(decision) < 100 and _OWN_ID.fullmatch(decision):
        return f"{decision}.html"
    stem = slug(decision.removesuffix("/README.md").rpartition("/")[2].removesuffix(".md"))
    return f"adr-{stem}-{sha256(decision.encode(errors='replace')).hexdigest()[:10]}.html"


def web_address(text: str) -> str | None:
    return text if re.fullmatch(r"https?://[^\s<>\"]+", text) else None
