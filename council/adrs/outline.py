"""Reduces Markdown, reStructuredText, AsciiDoc and Org to headings and lines of prose.

Every pattern is anchored or bounded, and lines are cut, so time grows with a file's length.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from council.model.text import one_line

_LONGEST_LINE = 2000
_MOST_LINES = 20_000
_FRONT_MATTER_LINES = 200
_FENCE = re.compile(r"[ \t>]*(?:[-*+] +)?(`{3,}(?!.*`)|~{3,})")
_ASCIIDOC_BLOCK = re.compile(r"(-{4,}|\.{4,}|/{4,}|\+{4,})$")
_ADORNMENT = re.compile(r"([=\-~^*#+\"'`_])\1{2,}$")
_MARKS = {"markdown": "#", "asciidoc": "=#", "org": "*", "rst": "#"}
_SYNTAX = {
    "rst": "rst",
    "adoc": "asciidoc",
    "asciidoc": "asciidoc",
    "asc": "asciidoc",
    "org": "org",
}
_RST_HIDDEN = re.compile(r"\.\.(?: (?:code|sourcecode|literalinclude|raw|toctree)|$| (?!.*::))")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>(.*)</h\1>$", re.IGNORECASE)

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


@dataclass
class Section:
    heading: str
    level: int  # 0 for the text before any heading
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outline:
    front_matter: list[str]
    sections: list[Section]


def outline(path: str, text: str) -> Outline:
    syntax = _SYNTAX.get(path.rpartition(".")[2].lower(), "markdown")
    lines = [line[:_LONGEST_LINE].rstrip() for line in text.lstrip().split("\n")[:_MOST_LINES]]
    front: list[str] = []
    if lines[0] in ("---", "+++") and lines[0] in lines[1:_FRONT_MATTER_LINES]:
        end = lines.index(lines[0], 1)
        front, lines = lines[1:end], lines[end + 1 :]
    visible = _without_rst_blocks(lines) if syntax == "rst" else _without_blocks(lines, syntax)
    return Outline(front, _sections(list(visible), syntax))


def plain(text: str) -> str:
    """The words without their markup."""
    if not _MARKUP.search(text := one_line(text[:_LONGEST_LINE])):
        return text
    text = _LINKS.sub(lambda link: link[link.lastindex or 1], text)
    pieces = (
        piece.strip("`")
        if index % 2
        else html.unescape(_ESCAPE.sub(r"\1", _EMPHASIS.sub("", _TAG.sub(" ", piece))))
        for index, piece in enumerate(_CODE_SPAN.split(text))
    )
    return one_line("".join(pieces))


def _without_blocks(lines: list[str], syntax: str) -> Iterator[str]:
    """Drops code and comments, where a status is only an example."""
    fence, in_comment, previous = "", False, ""
    for line in lines:
        if fence:
            closing = line.strip(" \t>")
            if closing.startswith(fence) and not closing.strip(fence[0]):
                fence = ""
            continue
        if not in_comment and (fence := _opened_block(line, previous, syntax)):
            line = ""
        elif in_comment or "<!--" in line:
            line, in_comment = _without_comments(line, in_comment)
        elif syntax == "asciidoc" and line.lstrip().startswith(("//", "[[", "ifdef::", "endif::")):
            continue
        yield (previous := line)


def _opened_block(line: str, previous: str, syntax: str) -> str:
    if syntax == "asciidoc" and _ASCIIDOC_BLOCK.match(line):
        underlines = previous[:1].isalnum() and abs(len(previous) - len(line)) < 2
        return "" if underlines else line
    opened = _FENCE.match(line) if "```" in line or "~~~" in line else None
    return opened[1] if opened else ""


def _without_comments(line: str, inside: bool) -> tuple[str, bool]:
    kept = ""
    while True:
        before, mark, line = line.partition("-->" if inside else "<!--")
        kept += "" if inside else before
        if not mark:
            return kept.rstrip(), inside
        if not inside and kept.count("`") % 2:
            return kept + mark + line, False
        inside = not inside


def _without_rst_blocks(lines: list[str]) -> Iterator[str]:
    hidden_below: int | None = None
    for line in lines:
        indent = len(line) - len(bare := line.lstrip())
        if hidden_below is not None and (not line or indent > hidden_below):
            yield ""
            continue
        hidden = _RST_HIDDEN.match(bare)
        literal = line.endswith("::") and not bare.startswith("..")
        hidden_below = indent if hidden or literal else None
        yield "" if hidden else line


def _sections(lines: list[str], syntax: str) -> list[Section]:
    sections = [Section("", 0)]
    styles = {} if syntax == "rst" else {"=": 1, "-": 2}
    overlined = False
    for number, line in enumerate(lines):
        body = sections[-1].lines
        if _ADORNMENT.match(line):
            if body and body[-1] and _is_underlined(lines, number, syntax):
                style = line[0] * (2 if overlined and syntax == "rst" else 1)
                level = styles.setdefault(style, len(styles) + 1)
                sections.append(Section(body.pop().strip(), level))
                overlined = False
            else:
                overlined = any(lines[number + 1 : number + 2])
                body.append("")
        elif heading := _marked_heading(line, _MARKS[syntax]):
            sections.append(heading)
        else:
            body.append(line)
    return sections


def _is_underlined(lines: list[str], number: int, syntax: str) -> bool:
    """In Markdown, dashes after a list or a table are a rule."""
    above = lines[number - 1]
    if syntax == "rst":
        return True
    return lines[number][0] in "=-~" and not above.startswith(("- ", "* ", "|", ">", " "))


def _marked_heading(line: str, marks: str) -> Section | None:
    bare = line.lstrip()
    if not bare or len(line) - len(bare) > 3:
        return None
    if bare[0] in marks:
        text = bare.lstrip(bare[0])
        if text[:1].isspace() or (bare[0] == "#" and text[:1].isalpha()):
            closed = text.rstrip(bare[0])
            return Section((closed if closed[-1:] == " " else text).strip(), len(bare) - len(text))
    tagged = _HTML_HEADING.match(bare) if bare[0] == "<" else None
    return Section(tagged[2], int(tagged[1])) if tagged else None
