"""Finds a secret-looking value near a credential's name, whatever the syntax."""

import re
from collections.abc import Iterator

from council.privacy.secrets import values
from council.privacy.secrets.names import STEMS, Holds, what_it_holds
from council.privacy.secrets.spans import Span, Starts, line_before

# An unquoted value ends where another command, field or tag could begin.
_UNQUOTED = r"""(?:[^\s"'`\\;&|<>,]
    | [;&|<>,](?![\s;&|<>"'/]|$|[\w.-]+(?:\ \w+){0,2}[=:]|[a-z_./-]+(?:[\s;&|<>,)"']|$))){1,200}+"""
_LONG = r"[\w+/.~-]{200,}+=*+"
VALUE = rf"""(?:(?:[bru@L]|N)?(?P<quote>\\?["']{{1}}(?:""|'')?|`(?!\w+\s))
        (?P<quoted>{_LONG}|(?:(?!(?P=quote))[^\n]){{1,200}}+)(?P=quote)
    | (?P<bare>{_LONG}|(?![;&|<>,]){_UNQUOTED}))"""
"""A verbose pattern for one value, in the group `quoted` or `bare`."""

_CLOSE = r"""(?:\\?["'`])?[\])]{0,2}\*{0,2}"""
_TYPE = r"""(?::[ ]?[&A-Za-z][\w.&'\[\]<>?|\ ]{0,30}?(?=[ ]=)|[ ]+(?:As[ ])?[Ss]tring|\[\d*\]
    |[ ]\{[ ]get;[\w;\ ]{0,16}\})"""
_OPERATOR = r"(?:=>|[!=]==?|(?:[:?]|\|\||\?\?)?=|<-|:-(?=\S)|:(?![:/])\*{0,2})"
_WRAPPER = r"""(?:(?:\[\]byte|Some|Secret\w*|String::from|new[ ]String|Buffer\.from)\(|&\w+[ ]
    |!!(?:str|binary)[ ])"""
_OTHER_FIELDS = r"""(?:(?!\b(?:[Nn]ame|[Kk]ey|variable)\b["']?[ ]?[:="]|\n\s*+-|/>|\})[\s\S])"""
_GIVEN = [
    f"(?x){form}{VALUE}"
    for form in (
        # name = value, in any language; a quoted value may be on the next line
        rf"""{_CLOSE}{_TYPE}?[ \t]{{0,60}}{_OPERATOR}
            (?:[ \t(\\]{{0,4}}\r?\n\s{{0,80}}(?=b?["'][^\s"']{{1,400}}+["'](?!:))
            |[ \t]{{1,60}}(?![\w.-]+=\S*\s+\w+=)|){_WRAPPER}?""",
        # a YAML block scalar, or a heredoc, of one word
        r"""(?::[ ]+[|>][-+]?|[ ]*=[ ]*<<[-~]?\w+)\r?\n\s{0,80}(?=\S{1,4000}+\r?(?:\n|\Z))""",
        # a name in one field, and its value or default in another
        rf"""(?:["']|</\w+>|:?\r?(?=\n)|,){_OTHER_FIELDS}{{0,300}}?
            (?<![\w.])(?:(?:Parameter)?[Vv]alue|[Dd]efault(?:Value)?)
            ["']?[ ]{{0,30}}[:=][ ]{{0,8}}(?:[|>][-+]?\s{{1,80}})?""",
    )
]
_ELEMENT = r"""(?x)
    (?:["']?(?:[ ][\w:]+="[^"<>\n]{0,200}"){0,4}>|</(?:key|name|param-name)>)
    (?:\s{0,80}<(?:string|value|param-value)>)?\s{0,80}(?:<!\[CDATA\[)?
    (?P<text>[\w+/.~-]{200,}+=*+|[^\s<][^\n<]{0,200}?)(?:\]\]>)?\s{0,80}</"""
_NEXT_WORD = rf"""(?x)
    {_CLOSE}(?:[ \t]{{1,60}}(?:(?:is|was|to|[|]|--value|--body|-b):?[ ]{{1,30}})?
    |[ ]for[ ][^\n:]{{1,40}}?(?::|[ ]is)[ ]){VALUE}"""
_DEFAULT = rf"""(?x)
    ["'](?:,[ ]?(?:default[ ]?[=:][ ]?)?|[\])][ ](?:\|\||\?\?|\?:|or)[ ])(?=["']){VALUE}
    (?=[ ]?(?:[);]|\r?\n|\Z))"""
_QUOTE = re.compile("[\"'`]")
_QUOTED = re.compile(r"""(?=(?<![\w)\]])[bru]?(["'`])([^\s"'`]{7,400})\1(?![ ]?(?::|=>)[ "']))""")
_ANOTHER_FIELD = re.compile(r"""[,;]\s*["':]?(?!default)\w+["']?[ ]?[:=]|\)\s*[.,]\w*\(""")
_ITEMS = re.compile(
    r"""["']?[ ]?[:=][ ]?[\[(]?\r?((?:\n[ \t-]*+["']?[^\s:]++\r?(?=\n|\Z)){1,50}+)"""
)
_LONE_WORD = re.compile(r"(?:: |=)(?!\w*(?:pass|pwd|hash))[a-z]{8,40}\r?$", re.MULTILINE)
_NAME_START = re.compile(r"[\w.-]{0,59}+(?![\w.-])")  # read backwards
_NAME_END = re.compile(r"[\w-]{0,59}+(?![\w-])")
# Most names in prose can have no value in any form above, which is quick to see.
_IN_PROSE = re.compile(
    r"""(?:(?<=\n) | (?<=[a-z.,][ ])(?<![Ee]nv[ ])) [A-Za-z][a-z]*+  # no flag or directive
    (?:\. | [ ](?!(?:is|was|to|for|string)\b)[a-z]{1,15}+[.,]?) (?=\s)  # then a stop, or a word
    [^"'`(\n]{0,400}+\n  # and no argument
    """,
    re.VERBOSE,
)


def named_secrets(text: str, starts: Starts, source: bool, settings: bool) -> Iterator[Span]:
    """An unquoted word is a variable in `source`, and a literal in a file of `settings`.
    With neither, the file is unknown and the word's own form decides."""
    for start, end in _names(text, starts):
        name = text[start:end]
        if not (holds := what_it_holds(name)):
            continue
        before = line_before(text, start)
        found = [*_given(text, end, name, before, holds, source, settings)]
        for first, last in found or _nearby(text, end, name, before, holds):
            value = text[first:last]
            sure = holds in (Holds.PASSWORD, Holds.KEY) and values.is_key(value)
            yield first, last, "a password or key" if sure and not values.is_sample(value) else ""


def value_span(found: re.Match[str]) -> tuple[int, int]:
    """Where a match of `VALUE` has its value, without any brackets that close around it."""
    if found["quoted"]:
        return found.span("quoted")
    return found.start("bare"), found.start("bare") + len(found["bare"].rstrip(")]}."))


def _names(text: str, starts: Starts) -> set[tuple[int, int]]:
    """The whole name around each stem."""
    names, backwards = set(), text[::-1]
    for at in [at for stem in STEMS if stem in starts for at in starts[stem]]:
        if _IN_PROSE.match(text, at):
            continue
        head, tail = _NAME_START.match(backwards, len(text) - at), _NAME_END.match(text, at)
        if head and tail:
            names.add((len(text) - head.end(), tail.end()))
    return names


def _rest_of_line(text: str, offset: int) -> str:
    return text[offset : offset + 400].partition("\n")[0]


def _given(
    text: str, end: int, name: str, before: str, holds: Holds, source: bool, settings: bool
) -> Iterator[tuple[int, int]]:
    """Values that the syntax ties to the name."""
    element = re.compile(_ELEMENT).match(text, end)
    if element and values.is_secret(element["text"], holds):
        yield element.span("text")
    for form in _GIVEN:
        if not (found := re.compile(form).match(text, end)):
            continue
        first, last = value_span(found)
        if found["bare"]:
            shell = text[end:first] in ("=", ":-") and (name.isupper() or name.startswith("-"))
            alone = not before.strip() and _LONE_WORD.match(text, end)
            outside_strings = source and not re.search(r"""["'`#]|//|^\s*\*""", before)
            if _is_code(text, found, outside_strings, literal=bool(settings or shell or alone)):
                continue
        elif found["quote"] == "`" and not values.stands_out(found["quoted"], holds):
            continue  # a shell would run it
        if values.is_secret(text[first:last], holds):
            yield first, last


def _is_code(text: str, found: re.Match[str], outside_strings: bool, literal: bool) -> bool:
    value, rest = text[slice(*value_span(found))], _rest_of_line(text, found.end())
    if outside_strings:
        return not (re.fullmatch(r"[\w+/-]+=*", value) and values.is_key(value))
    word = re.fullmatch(r"[A-Za-z][\w@!#%-]*", found["bare"])
    if literal and word and not re.match(r"[,;]\s*$|,? [a-z(|&=]|, ", rest):
        return False
    return values.is_expression(value, text[found.start("bare") + len(value) : found.end()] + rest)


def _nearby(text: str, end: int, name: str, before: str, holds: Holds) -> Iterator[tuple[int, int]]:
    """Arguments, defaults, list items and the next word, where they look like credentials."""
    yield from _next_word(text, end, name, before, holds)
    default = re.compile(_DEFAULT).match(text, end)
    is_lookup = default and re.search(r"(?i)env|define|fetch|property|default", before)
    if default and is_lookup and default["quoted"] and values.is_secret(default["quoted"], holds):
        yield default.span("quoted")
    if items := _ITEMS.match(text, end):
        for item in re.finditer(r"""[^\s"',-][^\s"',]*""", items[1]):
            if values.is_key(item[0]) and not values.is_expression(item[0], ""):
                yield items.start(1) + item.start(), items.start(1) + item.end()
    yield from _arguments(text, end, holds)


def _next_word(
    text: str, end: int, name: str, before: str, holds: Holds
) -> Iterator[tuple[int, int]]:
    """A value after a space: in a flag, a directive, a statement or a sentence."""
    if name == "pass" or not (found := re.compile(_NEXT_WORD).match(text, end)):
        return
    first, last = value_span(found)
    value = text[first:last]
    directive = before.split()[-1:] in (["ENV"], ["SetEnv"], ["setenv"])
    if name.startswith("-") or directive or (name.isupper() and found["quoted"]):
        secret = values.is_secret(value, holds) and not value.startswith("-")
    else:
        secret = holds is not Holds.LOGIN and values.stands_out(value, holds)
        if secret and found["bare"]:
            secret = not values.is_expression(value, text[last : found.end() + 80])
    if secret:
        yield first, last


def _arguments(text: str, end: int, holds: Holds) -> Iterator[tuple[int, int]]:
    rest = _rest_of_line(text, end)
    if rest.rstrip().endswith("("):
        rest = text[end : end + 400].partition(")")[0]
    if not _QUOTE.search(rest):
        return
    if holds is Holds.LOGIN and not re.match(r"""["']?[ ]?(?:[=:]>?[ ]?)?[(\[]""", rest):
        return
    for found in _QUOTED.finditer(_ANOTHER_FIELD.split(rest, maxsplit=1)[0]):
        if values.stands_out(found[2], holds):
            yield end + found.start(2), end + found.end(2)
