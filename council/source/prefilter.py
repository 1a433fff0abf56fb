"""Tells from its text alone whether a file is worth parsing for a definition."""

import re

_KEYWORD = re.compile(
    r"""\b(?: def|class|fn|func|function|struct|enum|trait|interface|module|type|union|record|define
    |const|let|var|static|case|alias|macro_rules!|get|set|async )
    \s+ (?:self\.|\(.*\)\s|\*\s?|mut\s)? $""",
    re.VERBOSE,
)
_TYPE = re.compile(
    r"""(?!\s*(?:import|from|use|return|throw|raise|assert|else|new|await|yield|go|defer|if)\b)
    \s* [\w}] [^=(]* (?:[\w>\]?*&}]\s+[*&$]*|\w::|\(\*)""",
    re.VERBOSE,
)
_AFTER_A_TYPE = re.compile(r"\s*(?:[(=;{,<[)]|$)")
_ASSIGNED = re.compile(r"\??\s*(?::(?!:)|=(?!=))")
_OPENS_A_LINE = re.compile(r"[(<].*[{(,]\s*$|\(.*\):|\s*[,;{]?\s*(?://.*)?$|\s+[*[\w][^=;]*$")
_WIDEST = 200


def may_define(text: str, name: str) -> bool:
    """It may say yes wrongly, since the parser decides."""
    word = re.escape(name)
    not_plainly_used = rf"(?<![\w(!@'\"]{word})(?![\w.])(?:(?<!\.{word})|(?<=self\.{word})|(?= = ))"
    for found in re.finditer(word + not_plainly_used, text):
        before = text[max(0, found.start() - _WIDEST) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + _WIDEST].partition("\n")[0]
        if _looks_defined(before, after):
            return True
    return bool(re.search(rf"function \w+[.:]{word}\(", text))  # a method in Lua


def _looks_defined(before: str, after: str) -> bool:
    if before == "\t" and " = " in after:  # a typed constant in a Go block
        return True
    if not before.strip():  # a method, a member of an enumeration or a field, or a constant
        return bool(_ASSIGNED.match(after) or _OPENS_A_LINE.match(after) or not before)
    if before.endswith(".") and after.startswith(" = "):
        return True
    return bool(_KEYWORD.search(before) or (_AFTER_A_TYPE.match(after) and _TYPE.fullmatch(before)))
