"""Model text and cited code as HTML.

Only code spans, bold, lists and fences keep a meaning. Markup, links and images stay text.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from itertools import groupby
from posixpath import splitext

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.lexers.special import TextLexer

from council.model.base import ABSTAIN, CHANGE_STANCES, IN_FORCE_CHOICES, INCONCLUSIVE
from council.model.evidence import Line, parse_numbered
from council.model.opinion import Citation
from council.render.html.page_data import Excerpt

_INLINE = re.compile(
    r"`(?P<code>[^`\n]+)`"
    r"|\*\*(?<![\w*]\*\*)(?P<bold>\w[^*\n]{0,200})(?<=\S)\*\*(?![\w*/])"
    r"|E(?<!\wE)\d+\b"
)
_BLOCK_TAGS = {"p", "ul", "ol", "li", "pre", "code", "strong", "a", "br"}
_BLOCK_PARSER = MarkdownIt("zero").enable(["list", "fence"]).disable(["inline", "text_join"])
_TOKEN_CLASSES: dict[tuple[str, ...], str] = {
    ("Comment",): "comment",
    ("Keyword",): "keyword",
    ("Literal", "String"): "string",
    ("Literal", "Number"): "number",
}
_OWN_WORDS = {*CHANGE_STANCES, *IN_FORCE_CHOICES, ABSTAIN, INCONCLUSIVE}
_LONGEST_COLOURED_LINE = 300  # some lexers take quadratic time
_LINE_KINDS = {"+": ("added", "+"), "-": ("removed", "-"), "|": ("kept", " ")}


class ProseWriter:
    """Writes one verdict's text. `anchors` maps its evidence ids to their places on the page."""

    def __init__(self, anchors: Mapping[str, str]) -> None:
        self._anchors = anchors

    def line(self, text: str, evidence: Iterable[str] = ()) -> Markup:
        """The text, and then a link to each item of `evidence`."""
        html = self._inline(text)
        for name in evidence:
            html += f" {self._cite(escape(name))}"
        return Markup(html)

    def block(self, text: str) -> Markup:
        if "\n" not in text:
            return Markup(f"<p>{self._inline(text)}</p>" if text else "")
        tokens = _BLOCK_PARSER.parse(text)
        for token in tokens:
            if token.type == "inline":
                token.type = "html_inline"
                token.content = self._inline(token.content).replace("\n", "<br>")
        html = _BLOCK_PARSER.renderer.render(tokens, _BLOCK_PARSER.options, {})
        allowed = {"a": {"href", "class"}, "ol": {"start"}}
        return Markup(nh3.clean(html, _BLOCK_TAGS, attributes=allowed, link_rel=None))

    def items(self, texts: Iterable[str]) -> Markup:
        return Markup(f"<ul>{''.join([f'<li>{self._inline(text)}</li>' for text in texts])}</ul>")

    def _inline(self, text: str) -> str:
        safe = escape(text, quote=False)
        return _INLINE.sub(self._span, safe) if "`" in safe or "E" in safe or "*" in safe else safe

    def _span(self, found: re.Match[str]) -> str:
        if found["code"]:
            return f"<code>{found['code']}</code>"
        if found["bold"]:
            return f"<strong>{_INLINE.sub(self._span, found['bold'])}</strong>"
        return self._cite(found[0])

    def _cite(self, name: str) -> str:
        anchor = self._anchors.get(name)
        return f'<a class="cite" href="#{anchor}">{name}</a>' if anchor else name


def position(word: str) -> str:
    """Only council's own words get a capital. An option such as "npm" stays as it was written."""
    return word.capitalize() if word in _OWN_WORDS else word


def listing(citation: Citation) -> Markup:
    """Shows the line that a finding cites, among its neighbours."""
    cited = {(citation.line or 0, citation.side == "old")}
    return excerpt_listing(Excerpt([parse_numbered(citation.excerpt)], cited), citation.path or "")


def excerpt_listing(excerpt: Excerpt, path: str = "") -> Markup:
    """Shows lines of code. Given a `path`, it colours the cited ones: all would take too long."""

    def row(line: Line) -> str:
        number, mark, text = line
        kind, sign = _LINE_KINDS[mark]
        code = f"<span>{escape(text, quote=False)}</span>"
        if (number, mark == "-") in excerpt.cited:
            code = f"<mark>{_highlighted(text, path)}</mark>"
        return f'<span class="{kind}"><i>{number} {sign}</i>{code}</span>'

    blocks = ["".join(map(row, block)) for block in excerpt.blocks]
    return Markup('<span class="gap"><i>⋯</i></span>'.join(blocks))


def _highlighted(line: str, path: str) -> str:
    """Colours the comments, strings, numbers and keywords of one line of a file."""
    if not path or len(line) > _LONGEST_COLOURED_LINE:
        return escape(line, quote=False)
    pieces = []
    tokens = _lexer(splitext(path)[1].lower()).get_tokens(line)
    for name, run in groupby(tokens, key=lambda token: _css_class(token[0])):
        text = escape("".join([text for _, text in run]).removesuffix("\n"), quote=False)
        pieces.append(f'<b class="{name}">{text}</b>' if name else text)
    return "".join(pieces)


def _css_class(kind: tuple[str, ...]) -> str | None:
    return _TOKEN_CLASSES.get(kind[:1]) or _TOKEN_CLASSES.get(kind[:2])


@cache
def _lexer(suffix: str) -> Lexer:
    lexer_class = find_lexer_class_for_filename(f"file{suffix}") or TextLexer
    return lexer_class(startinline=True)  # a line of PHP has no opening tag before it
