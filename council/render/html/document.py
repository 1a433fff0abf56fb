"""An existing ADR as sanitized HTML."""

import re
from collections.abc import Callable
from html import escape

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from council.adrs.markup import syntax_of
from council.model.adr import Adr
from council.model.text import word_overlap
from council.render.html.asciidoc import as_markdown
from council.render.html.rst import rst_html
from council.render.html.snippets import html_text
from council.render.urls import web_address

Resolve = Callable[[str], str | None]

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside", "article"}
_ATTRIBUTES = {
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width"},
    "blockquote": {"id"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    **{f"h{level}": {"id"} for level in range(1, 7)},
}
# These match only what nh3 has written, in which every `<`, `>` and quote in text is escaped.
_IMAGE = re.compile(r"<img(?: [a-z]+=\"[^\"]*\")*>")
_TASK = re.compile(r"<li>(\s*<p>)?\[([ xX])\] ")
# Front matter or the labels of reStructuredText may come before it.
_FIRST_HEADING = re.compile(
    r"(?s)((?:\s|<span></span>)*(?:<pre><code>[^<]*</code></pre>\s*)?)<h(\d)[^<>]*>(.*?)</h\2>"
)
_ALT = re.compile(r' alt="([^"<>]*)"')


def document_html(adr: Adr, text: str, image: Resolve, link: Resolve) -> str:
    """Renders an ADR. `image` and `link` resolve its relative addresses, or give None."""
    syntax = syntax_of(adr.path)
    if syntax in ("markdown", "asciidoc"):
        html = _markdown_html(as_markdown(text) if syntax == "asciidoc" else text)
    elif syntax != "rst" or not (html := rst_html(text)):
        return f'<pre class="source">{escape(text)}</pre>'

    def vetted(tag: str, name: str, value: str) -> str | None:
        if name == "src":
            return image(value)
        if name == "href" and value.startswith("#"):
            return (adr.anchor and link(value)) or f"#adr-{value[1:]}"
        if name == "href":
            return web_address(value) or link(value)
        return f"adr-{value}" if name == "id" else value

    clean = nh3.clean(html, _TAGS, attributes=_ATTRIBUTES, attribute_filter=vetted)
    clean = _TASK.sub(_ticked, _IMAGE.sub(_described, _without_title(clean, adr)))
    return re.sub(r"(</?)h1\b", r"\1h2", clean).replace("<table>", '<table tabindex="0">')


def _markdown_html(text: str) -> str:
    """Shows front matter as code, and gives headings GitHub's anchors."""
    tokens = _PARSER.parse(text)
    if tokens and tokens[0].type == "front_matter":
        tokens[0] = Token("fence", "code", 0, content=f"{tokens[0].content}\n")
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            words = re.sub(r"[^\w\- ]", "", tokens[index + 1].content.lower())
            token.attrSet("id", words.replace(" ", "-"))
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _without_title(html: str, adr: Adr) -> str:
    """Drops the title, which the page shows already. In a file of several it has any level."""
    found = _FIRST_HEADING.match(html)
    may_be_title = found and (found[2] == "1" or adr.anchor)
    if found and may_be_title and word_overlap(html_text(found[3]), adr.title) == 1:
        return found[1] + html[found.end() :]
    return html


def _ticked(item: re.Match[str]) -> str:
    state = "to do" if item[2] == " " else "done"
    return f'<li class="task">{item[1] or ""}<i class="tick" role="img" aria-label="{state}"></i>'


def _described(tag: re.Match[str]) -> str:
    """Gives an image an `alt` text, or replaces it with a notice if it was not embedded."""
    alt = found[1] if (found := _ALT.search(tag[0])) else ""
    if ' src="data:' not in tag[0]:
        return f'<span class="missing">Image not shown{f": {alt}" if alt else ""}</span>'
    return tag[0] if ' alt="' in tag[0] else tag[0].replace("<img", '<img alt=""', 1)
