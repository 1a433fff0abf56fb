"""Model text and cited code as HTML.

Only code spans, bold, lists and fences keep a meaning. Markup, links and images stay text.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from markupsafe import Markup

from council.model.evidence import parse_numbered
from council.model.opinion import Citation

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INLINE = re.compile(
    r"`(?P<code>[^`\n]+)`"
    r"|\*\*(?<![\w*]\*\*)(?P<bold>\w[^*\n]{0,200})(?<=\S)\*\*(?![\w*/])"
    r"|E(?<!\wE)\d+\b"
)
_BLOCK_TAGS = {"p", "ul", "ol", "li", "pre", "code", "strong", "a", "br"}
_KEYWORDS = (
    "and|as|async|await|break|case|catch|class|const|continue|def|defer|elif|else|enum|except|"
    "export|false|False|finally|fn|for|from|func|function|if|impl|import|in|interface|is|lambda|"
    "let|match|new|nil|None|not|null|or|package|private|pub|public|raise|return|static|struct|"
    "switch|throw|true|True|try|var|void|while|with|yield"
)
_COMMENTS = {
    "#": "py pyi rb sh bash toml yml yaml pl r ex exs tf",
    "//": "js jsx mjs ts tsx go rs java kt c h cc cpp hpp cs swift php scala dart",
    "--": "sql lua hs",
}
_COMMENT_OF = {suffix: mark for mark, suffixes in _COMMENTS.items() for suffix in suffixes.split()}
_LINE_KINDS = {"+": "added", "-": "removed", "|": "kept"}


class ProseWriter:
    """Writes one verdict's text. `anchors` maps its evidence ids to their places on the page."""

    def __init__(self, anchors: Mapping[str, str] | None = None) -> None:
        self._anchors = anchors or {}

    def line(self, text: str) -> Markup:
        return Markup(self._inline(text))

    def block(self, text: str) -> Markup:
        if "\n" not in text:
            return Markup(f"<p>{self._inline(text)}</p>" if text else "")
        import nh3

        parser = _block_parser()
        tokens = parser.parse(text)
        for token in tokens:
            if token.type == "inline":
                token.type = "html_inline"
                token.content = self._inline(token.content).replace("\n", "<br>")
        html = parser.renderer.render(tokens, parser.options, {})
        allowed = {"a": {"href", "class"}, "ol": {"start"}}
        return Markup(nh3.clean(html, _BLOCK_TAGS, attributes=allowed, link_rel=None))

    def items(self, texts: Iterable[str]) -> Markup:
        return Markup(f"<ul>{''.join(f'<li>{self._inline(text)}</li>' for text in texts)}</ul>")

    def cites(self, ids: Iterable[str]) -> Markup:
        return Markup("".join(f" {self._cite(escape(each))}" for each in ids))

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


def listing(citation: Citation) -> Markup:
    """The cited line among its neighbours, with comments, strings and keywords coloured."""
    comment = _COMMENT_OF.get((citation.path or "").rpartition(".")[2].lower())
    rows = []
    for line in parse_numbered(citation.excerpt):
        cited = line.number == citation.line and (line.mark == "-") == (citation.side == "old")
        code = escape(line.text, quote=False)
        code = _tokens(comment).sub(_coloured, code) if comment else code
        rows.append(
            f'<span class="{_LINE_KINDS[line.mark]}"><i>{line.number} {line.mark.strip("|") or " "}'
            f"</i>{f'<mark>{code}</mark>' if cited else f'<span>{code}</span>'}</span>"
        )
    return Markup("".join(rows))


def _coloured(token: re.Match[str]) -> str:
    return f'<b class="{token.lastgroup}">{token[0]}</b>'


@cache
def _tokens(comment: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<comment>{comment}.*)|(?P<string>\"[^\"]*\"|'[^']*')"
        rf"|\b(?:(?P<number>\d[\d_.]*)|(?P<keyword>{_KEYWORDS}))\b"
    )


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["list", "fence"]).disable(["inline", "text_join"])
