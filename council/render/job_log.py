"""Turns a comment's Markdown into text for a CI log, which renders none."""

import html

import nh3
from markdown_it import MarkdownIt

from council.render.escape import plain


def as_log_text(markdown: str) -> str:
    page = MarkdownIt("commonmark").render(markdown).replace("<br>", "\n")
    text = html.unescape(nh3.clean(page, tags=set())).replace("\N{WORD JOINER}", "")
    return plain("\n".join(line for line in text.splitlines() if line.strip()))
