"""Takes the inline markup out of a line of Markdown, reStructuredText or AsciiDoc."""

import html
import re

from council.model.text import one_line

LONGEST_LINE = 2000
SYNTAXES = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".adoc", ".asciidoc", ".asc"), "asciidoc"),
    ".rst": "rst",
    ".org": "org",
}

_LINKS = re.compile(
    r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])"
    r"|(?::\w{1,20}:)?`([^`<>]*)<[^`<>]*>`_{0,2}(?![^\s.,;:)|*])(?<=_)"
    r"|:\w{1,20}:`([^`<>]*)(?:<[^`<>]*>)?`"
    r"|\b(?:link:|xref:|https?://)[^\s\[\]]{1,300}\[([^\[\]]*)\]"
    r"|<<(?:[^<>,]*,)?([^<>,]*)>>"
)
_CODE_SPAN = re.compile(r"(?<!`)(`++[^`]++`+)")
_TAG = re.compile(
    r"</?(?:a|b|i|u|s|p|br|em|strong|span|div|font|img|sup|sub|code|small|center|t[dhr]|table"
    r"|tbody|thead)\b[^<>]*>|\{#[\w-]+\}",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(r"(?<![\w*\\])[*_]{1,3}(?=[^\s*_/.])|(?<=[^\s*_/\\])[*_]{1,3}(?![\w*])")
_MARKUP = re.compile(r"[\[`<{*_\\&]")  # `plain` changes nothing without one of these
_ESCAPE = re.compile(r"\\([^\w\s]|_)")


def syntax_of(path: str) -> str | None:
    return SYNTAXES.get(path[path.rfind(".") :].lower())


def plain(text: str) -> str:
    """Returns the words without their markup."""
    if not _MARKUP.search(text := one_line(text[:LONGEST_LINE])):
        return text
    text = _LINKS.sub(lambda link: link[link.lastindex or 1], text)
    pieces = (
        piece.strip("`")
        if index % 2
        else html.unescape(_ESCAPE.sub(r"\1", _EMPHASIS.sub("", _TAG.sub(" ", piece))))
        for index, piece in enumerate(_CODE_SPAN.split(text))
    )
    return one_line("".join(pieces))
