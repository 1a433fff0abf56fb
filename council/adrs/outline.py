"""Reduces Markdown, reStructuredText, AsciiDoc and Org to headings and lines of prose.

Every pattern is anchored or bounded, and lines are cut, so time grows with a file's length.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from council.adrs.markup import LONGEST_LINE, syntax_of

_MOST_LINES = 20_000
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline").use(front_matter_plugin)
# Spellings that people use and CommonMark does not know, with what it should read instead.
_RESPELLINGS = (
    (re.compile(r"(?s)\A\+\+\+(\n.*?\n)\+\+\+"), r"---\1---"),  # TOML front matter
    (re.compile(r"(?m)^( {0,3}#+)(?=[^\W\d_]|[^\S \n])"), r"\1 "),  # no plain space after `#`
    (re.compile(r"(?m)^ {0,3}<(?!!--)"), "&lt;"),  # a tag would hide the headings right below it
)
_COMMENT_OR_CODE = re.compile(r"(?s)(`[^`]*`)|<!--.*?(?:-->|\Z)")
_FENCE = re.compile(r"`{3,}(?!.*`)")
_ASCIIDOC_BLOCK = re.compile(r"(-{4,}|\.{4,}|/{4,}|\+{4,})$")
_ASCIIDOC_HIDDEN = ("//", "[[", "ifdef::", "endif::")
_ADORNMENT = re.compile(r"([=\-~^*#+\"'`_])\1{2,}$")
_MARKS = {"asciidoc": "=#", "org": "*", "rst": "#"}
_RST_HIDDEN = re.compile(r"\.\.(?: (?:code|sourcecode|literalinclude|raw|toctree)|$| (?!.*::))")
_HTML_HEADING = re.compile(r"(?im)^ {0,3}<h([1-6])\b[^<>\n]*>(.*)</h\1>$")


@dataclass
class Section:
    heading: str
    level: int  # 0 for the text before any heading
    lines: list[str] = field(default_factory=list)
    line: int = 1  # where its heading starts


@dataclass(frozen=True)
class Outline:
    front_matter: list[str]
    sections: list[Section]


def outline(path: str, text: str) -> Outline:
    """Splits a document into front matter and sections, without its code and comments."""
    syntax = syntax_of(path) or "markdown"
    written = re.split(r"\r\n?|\n", text.lstrip())[:_MOST_LINES]
    skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
    lines = [line[:LONGEST_LINE].rstrip() for line in written]
    tokens = _MARKDOWN.parse(_as_commonmark("\n".join(lines)))
    front: list[str] = []
    if tokens and tokens[0].type == "front_matter":  # site generators allow it in any syntax
        front = tokens[0].content.split("\n")
        _blank(lines, tokens[0])
    if syntax == "markdown":
        sections = _markdown_sections(lines, tokens)
    else:
        visible = _without_rst_blocks(lines) if syntax == "rst" else _without_blocks(lines, syntax)
        sections = _sections(list(visible), syntax)
    for section in sections:
        section.line += skipped
    return Outline(front, sections)


def _as_commonmark(text: str) -> str:
    """Respells the text for the parser. Every line keeps its number."""
    text = _HTML_HEADING.sub(lambda tag: f"{'#' * int(tag[1])} {tag[2]}", text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def _markdown_sections(lines: list[str], tokens: list[Token]) -> list[Section]:
    headings = {}  # by line number
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type in ("fence", "hr"):
            _blank(lines, token)
        elif token.type == "heading_open" and not lines[start].startswith(">"):
            # Of a paragraph above an underline, only the last line is meant as a heading.
            heading = _without_comments(tokens[index + 1].content).split("\n")[-1]
            underlined = token.markup in ("=", "-")
            headings[end - 1] = Section(heading.strip(), int(token.tag[1]), line=end - underlined)
            if underlined:
                lines[end - 2] = ""
        elif token.type in ("inline", "html_block") and "<!--" in token.content:
            lines[start:end] = _without_comments("\n".join(lines[start:end])).split("\n")
    sections = [Section("", 0)]
    for number, line in enumerate(lines):
        if number in headings:
            sections.append(headings[number])
        else:
            sections[-1].lines.append(line.rstrip())
    return sections


def _blank(lines: list[str], token: Token) -> None:
    for number in range(*(token.map or (0, 0))):
        lines[number] = ""


def _without_comments(text: str) -> str:
    """Removes HTML comments outside code spans, and keeps their line breaks."""
    return _COMMENT_OR_CODE.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def _without_blocks(lines: list[str], syntax: str) -> Iterator[str]:
    """Drops code and comments from AsciiDoc or Org, since a status there is only an example."""
    fence, previous = "", ""
    for line in lines:
        if fence:
            if line.startswith(fence) and not line.strip(fence[0]):
                fence = ""
            yield ""
        elif fence := _opened_block(line, previous, syntax):
            yield (previous := "")
        elif syntax != "asciidoc" or not line.lstrip().startswith(_ASCIIDOC_HIDDEN):
            yield (previous := line)
        else:
            yield ""


def _opened_block(line: str, previous: str, syntax: str) -> str:
    """Returns the fence that this line opens, or an empty string."""
    if syntax == "asciidoc" and _ASCIIDOC_BLOCK.match(line):
        underlines = previous[:1].isalnum() and abs(len(previous) - len(line)) < 2
        return "" if underlines else line
    opened = _FENCE.match(line)
    return opened[0] if opened else ""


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
                sections.append(Section(body.pop().strip(), level, line=number))
                overlined = False
            else:
                overlined = any(lines[number + 1 : number + 2])
                body.append("")
        elif heading := _marked_heading(line, _MARKS[syntax]):
            heading.line = number + 1
            sections.append(heading)
        else:
            body.append(line)
    return sections


def _is_underlined(lines: list[str], number: int, syntax: str) -> bool:
    """Tells an underline from a rule, which dashes after a list or a table are."""
    above = lines[number - 1]
    if syntax == "rst":
        return True
    if syntax == "asciidoc" and (above[0] in "[." or abs(len(above) - len(lines[number])) > 1):
        return False  # the edge of a block, such as a note
    return lines[number][0] in "=-~" and not above.startswith(("- ", "* ", "|", ">", " "))


def _marked_heading(line: str, marks: str) -> Section | None:
    """Reads a heading such as `== Title`, which may also end with its marks."""
    mark, text = line[:1], line.lstrip(line[:1])
    if not (mark and mark in marks and text[:1].isspace()):
        return None
    closed = text.rstrip(mark)
    return Section((closed if closed.endswith(" ") else text).strip(), len(line) - len(text))
