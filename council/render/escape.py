"""Keeps text from users, repositories and models as text, in a terminal and in Markdown."""

import re

from council.model.text import one_line

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ORDINARY = bytes(range(0x20, 0x7F)) + b"\n"
_WORKFLOW_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=\[)", re.MULTILINE)
_CODE_SPAN = re.compile(r"(?<!`)(`[^`]+`)(?!`)")
_SPECIAL = re.compile(
    r"[\\`*\[\]|~$]|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+#=]|#$|(?<=^\d)[.)]|(?<=^\d\d)[.)]"
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# The start of a reference on GitHub or GitLab, in text that has been escaped already.
_MENTION = re.compile(
    r"""
    @ (?= [\w.] | \\_ )             # a user or a group
    | (?: [#!$] | &amp; ) (?= \d )  # an issue, a merge request, a snippet or an epic
    | [~%] (?= [\w"] | \\_ )        # a label or a milestone
    | \[ (?= \w+:\S )               # [issue:1] and its like
    """,
    re.VERBOSE,
)


def visible(text: str) -> str:
    """Replaces control characters with their codes."""
    # Deleting the ordinary bytes is several times quicker than a search, and leaves few.
    unusual = text.encode(errors="surrogatepass").translate(None, _ORDINARY)
    if not _CONTROL.search(unusual.decode(errors="surrogatepass")):
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: object) -> str:
    """Applies `visible`, and breaks up any line that CI would take for a workflow command."""
    shown = str(text)
    if shown.isprintable() and "::" not in shown and "##[" not in shown:
        return shown
    return _WORKFLOW_COMMAND.sub(r"\1\2 ", visible(shown))


def markdown(text: object) -> str:
    """Makes one line of Markdown in which only `code spans` keep a meaning.

    A word that would need escapes, such as `#519`, becomes a code span, so that grep finds it.
    """
    pieces = _CODE_SPAN.split(_with_code_spans(plain(one_line(str(text)))))
    line = "".join(piece if index % 2 else _inert(piece) for index, piece in enumerate(pieces))
    # GitLab runs a line that starts with a slash as a quick action.
    return f"\\{line}" if line.startswith("/") else line


def cell(text: object) -> str:
    """Applies `markdown` and escapes pipes, which end a table cell even inside a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", markdown(text))


def code(text: object) -> str:
    line = plain(one_line(str(text)))
    ticks = _longer_than_any_run(line, 1)
    padding = " " if "`" in line or not line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def fenced(text: str, language: str = "") -> str:
    ticks = _longer_than_any_run(text, 3)
    return f"{ticks}{language}\n{plain(text)}\n{ticks}"


def html_text(text: object) -> str:
    """Escapes text for the inside of an HTML element within Markdown, such as `<summary>`."""
    return _unlinked(plain(one_line(str(text))).translate(_ENTITIES))


def _with_code_spans(line: str) -> str:
    """Leaves alone a line with a stray backtick, which could pair with one that is added."""
    pieces = _CODE_SPAN.split(line)
    if any("`" in piece for piece in pieces[::2]):
        return line
    for index in range(0, len(pieces), 2):
        # The backticks mark the words that touch a code span, which a new one must not.
        before, after = "`" * (index > 0), "`" * (index + 1 < len(pieces))
        words = f"{before}{pieces[index]}{after}".split(" ")
        spanned = " ".join(map(_spanned, words))
        pieces[index] = spanned[len(before) : len(spanned) - len(after)]
    return "".join(pieces)


def _spanned(word: str) -> str:
    """Puts backticks around a word that would need escapes, inside any punctuation around it."""
    if word.rstrip(".,").isalnum():
        return word
    core = word.lstrip("(\"'")
    start = len(word) - len(core)
    core = core.rstrip(".,;:?\"'" if "(" in core else ".,;:?\"')")
    padded = f" {core} "  # as it stands in the middle of a line
    if "`" in word or not any(map(str.isalnum, core)) or _inert(padded) == padded:
        return word
    return f"{word[:start]}`{core}`{word[start + len(core) :]}"


def _inert(text: str) -> str:
    return _unlinked(_SPECIAL.sub(r"\\\g<0>", text).translate(_ENTITIES))


def _unlinked(text: str) -> str:
    """Stops a forge from linking mentions and references, which a backslash may not do."""
    return _MENTION.sub(r"\g<0>&NoBreak;", text)


def _longer_than_any_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
