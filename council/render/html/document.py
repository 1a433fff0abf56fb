"""An existing ADR's Markdown as sanitized HTML."""

import re
from collections.abc import Callable
from html import escape

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from council.model.adr import Adr
from council.model.text import word_overlap
from council.render.html.links import web_address

Resolve = Callable[[str], str | None]

_MARKDOWN = (".md", ".markdown", ".mdx")
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside", "article"}
_ATTRIBUTES = {
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    **{f"h{level}": {"id"} for level in range(1, 7)},
}
# These match only what nh3 has written, in which every `<`, `>` and quote in text is escaped.
_IMAGE = re.compile(r"<img(?: [a-z]+=\"[^\"]*\")*>")
_ALT = re.compile(r' alt="([^"<>]*)"')


def document_html(adr: Adr, text: str, image: Resolve, link: Resolve) -> str:
    """Renders an ADR. `image` and `link` resolve its relative addresses, or give None."""
    if not adr.path.lower().endswith(_MARKDOWN):
        return f'<pre class="source">{escape(text)}</pre>'

    def vetted(tag: str, name: str, value: str) -> str | None:
        if name == "src":
            return image(value)
        if name == "href" and value.startswith("#"):
            return f"#adr-{value[1:]}"
        if name == "href":
            return web_address(value) or link(value)
        return f"adr-{value}" if name == "id" else value

    tokens = _PARSER.parse(text)
    if tokens and tokens[0].type == "front_matter":
        tokens[0] = Token("fence", "code", 0, content=f"{tokens[0].content}\n")
    html = _PARSER.renderer.render(_with_headings(tokens, adr.title), _PARSER.options, {})
    clean = nh3.clean(html, _TAGS, attributes=_ATTRIBUTES, attribute_filter=vetted)
    return _IMAGE.sub(_described, clean).replace("<table>", '<table tabindex="0">')


def _with_headings(tokens: list[Token], title: str) -> list[Token]:
    """Gives headings GitHub's anchors, and drops the title, which the page shows already."""
    first = next((i for i, token in enumerate(tokens[:3]) if token.tag == "h1"), None)
    if first is not None and word_overlap(tokens[first + 1].content, title) == 1:
        del tokens[first : first + 3]
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            words = re.sub(r"[^\w\- ]", "", tokens[index + 1].content.lower())
            token.attrSet("id", words.replace(" ", "-"))
        if token.tag == "h1":
            token.tag = "h2"
    return tokens


def _described(tag: re.Match[str]) -> str:
    """Gives an image an `alt` text, or replaces it with a notice if it was not embedded."""
    alt = found[1] if (found := _ALT.search(tag[0])) else ""
    if ' src="data:' not in tag[0]:
        return f'<span class="missing">Image not shown{f": {alt}" if alt else ""}</span>'
    return tag[0] if ' alt="' in tag[0] else tag[0].replace("<img", '<img alt=""', 1)
