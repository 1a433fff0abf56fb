"""Finds the identifiers that code uses and declares, fast enough to read a whole history."""

import re

from council.source.words import names

_COMMENT_LINE = re.compile(rb"\n[ \t]*+(?://|/\*|\*[ \t]|#[ #]|-- )[^\n]*")
# Each line is judged alone, so that it can be used on the lines that a commit added or removed.
_DECLARATION = re.compile(
    rb"""\n[ \t]*+(?:
      (?:(?:export|default|pub(?:\(\w++\))?|public|private|protected|internal|static|final|abstract
        |async|unsafe|override|open|data|sealed|inline|extern|declare|partial|readonly|case)\ )*+
      (?:def|defp|defmodule|class|fn|fun|func|function|struct|enum|trait|interface|module|type|message
        |rpc|service|record|object|protocol|const|\#define)\ (?:\([^)\n]*+\)\ |self\.)?(\w++)
    | (?:public|private|protected|internal|pub|export|static)\ [^=(){};\n]{0,200}?
      (\w++)(?:<[\w, ]*+>)?\ ?(?:[(={;]|:\ |\r?$)
    | ([A-Z]\w++)(?:
        (?::\ \w++|\ ++(?:[A-Z]\w++|string|byte|u?int\d*+|float\d++))?
        \ *+=\ (?:\d|[^\n]*+(?<![,;\r]))  # a constant
      | \ ++[\w*\[][\w.*\[\]]*+(?:\ ++[`/]|$)  # a field in Go
      | \([^()\n]*+\)\ [\w(*\[]  # a method of an interface in Go
      )
    | (?:async\ |void\ )(\w++)\(
    )""",
    re.VERBOSE | re.MULTILINE,
)


def identifiers_in(code: bytes) -> list[bytes]:
    """The names that are more than a lower-case word, leaving out lines that are only a comment."""
    used = set(names(_COMMENT_LINE.sub(b"", b"\n" + code)))
    return [x for x in used if 3 < len(x) <= 60 and not (x.isalpha() and x.islower())]


def declared_names(code: bytes) -> set[str]:
    """The types, functions, members and constants that these lines declare."""
    return {b"".join(groups).decode() for groups in _DECLARATION.findall(b"\n" + code)}
