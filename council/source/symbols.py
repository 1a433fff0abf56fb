"""Finds definitions by their shape and indentation, which works in most languages at once."""

import re

_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\([\w ]{1,20}\))?|public|private|protected|internal|static|final"
    r"|abstract|async|unsafe|override|open|data|sealed|inline|extern|local|declare)\ ){0,5}"
)
_KEYWORD = (
    r"(?:def|defp|class|fn|fun|func|function\*?|sub|struct|enum|trait|interface|module|type"
    r"|impl(?:<[^>\n]{0,80}>)?|macro_rules!|record|object)"
)
_NOT_A_NAME = r"(?!(?:if|else|for|while|switch|catch|return|new|await|throw|do|function|match)\b)"
_DEFINITION = re.compile(
    rf"""^[ \t]{{0,40}}+{_MODIFIERS}(?:
      {_KEYWORD}\ (?:\([^)\n]{{0,80}}\)\ |self\.)?([A-Za-z_]\w*+)(?!\ [a-z]++\ [a-z])
    | (?:const\ |let\ |var\ )?(?:\w++\.){{0,3}}(\w++)\ ?[=:]\ (?:async\ )?
      (?:function\b|\([^)\n]{{0,200}}+\)\ =>)
    | {_NOT_A_NAME}(?:[\w<>\[\],*&:?]++\ \*?){{0,4}}{_NOT_A_NAME}([A-Za-z_]\w*+)
      \ ?\([^;()\n]{{0,300}}+\)[^;=()\n{{]{{0,80}}+\{{\r?$
    )""",
    re.MULTILINE | re.VERBOSE,
)
_CONSTANT = re.compile(r"^(?:export |pub )?(?:const |static |var |#define )?([A-Z]\w{3,}) ?[=: ]")
_FARTHEST = 600


def defined_names(text: str) -> list[str]:
    return [found[found.lastindex or 0] for found in _DEFINITION.finditer(text)]


def defined_on(row: str) -> str | None:
    """The function, type or top-level constant that this line starts."""
    found = _DEFINITION.match(row) or ("=" in row and _CONSTANT.match(row))
    return found[found.lastindex or 0] if found else None


def enclosing(rows: list[str], index: int) -> tuple[int, int] | None:
    """The first and last index of the innermost definition around a row."""
    depth = 1 << 10
    for start in range(min(index, len(rows) - 1), max(-1, index - _FARTHEST), -1):
        row = rows[start]
        if not row.strip() or (start != index and _continues(row)) or _indent(row) >= depth:
            continue
        depth = _indent(row)
        if _DEFINITION.match(row):
            return start, _end(rows, start)
        if not depth and not row.startswith("}"):
            return (start, _end(rows, start)) if "(" in row and start < index else None
    return None


def _end(rows: list[str], start: int) -> int:
    depth, last = _indent(rows[start]), start
    for index in range(start + 1, min(len(rows), start + _FARTHEST)):
        if not (row := rows[index]).strip():
            continue
        if _indent(row) <= depth and not _continues(row):
            return index if row.lstrip().startswith(("}", "end")) else last
        last = index
    return last


def _continues(row: str) -> bool:
    """The rest of a signature, or a directive, which may be indented less than the body."""
    return row.lstrip().startswith((")", "{", "]", "where", "#"))


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())
