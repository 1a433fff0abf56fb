"""Finds the values in files and manifests that exist to hold credentials. Commands stay."""

import re
from collections.abc import Iterator

from council.privacy.secrets.private_keys import outside_public_blocks
from council.privacy.secrets.spans import MASK, Span, rows_of
from council.privacy.secrets.values import encodes_text, is_generated

_SECRET_FIELD = re.compile(r"(?i)key|token|secret|pass|pwd|auth|credential")
_SETTING = re.compile(r"([ \t#]*+(?:export )?[\w.:/@-]++[ \t]*=[ \t]*(?=[^=]|$))?(.*)")
_NO_SETTING = re.compile(r"\s*(?:#|\[[\w .-]*\]$|…$|$)")
_SWITCH = re.compile(r"""(?i)(["']?)(?:true|false|)\1""")
_RUNS = re.compile(r"\$\([a-z./][^()]*+[()]|`[a-z./][^`]*+`")
_SHELL_WORD = re.compile(r"""(?:'[^']*+'?|"[^"]*+"?|[^\s;&|'"])*+""")
_OPERATOR = re.compile(r"; | &&|\|\|| \| ")
_FIELD = re.compile(r"""[ \t#{-]*+(?:["']?([\w./-]++)["']?[ \t]*+(?:=|:(?!//))[ \t]*+)?(.*)""")
_PLAIN_FIELDS = {"apiVersion", "kind", "name", "namespace", "type", "uses", "image", "hostPath"}
_PLAIN_FIELDS |= {"command", "cmd", "args", "run", "shell", "script", "mountPath"}
_NO_LITERAL = re.compile(
    r"""\W*$|["']?(?:\$[{(]|\{\{|<%)|\[[\w .-]*\]$|(?i:true|false|yes|no|null),?(?:$| +#)"""
    r"|!/|\./|<<-?\w+$"
)
_SMALL_NUMBER = re.compile(r"\d{1,5},?")
# A comment or more fields may follow it, and a nested object counts as one.
_ONE_WORD = re.compile(r"""\S++(?:$| ++#)|"[^" ]*+" *+[,}]|\{ *+["']""")
_QUOTED = re.compile(r"""[\[{ ]*+(?:\w+ = )?["']""")
_SECRET = re.compile(r"""kind"?: *["']?Secret\b""")
_DOCUMENT = re.compile(r"(?:(?!^ *---).*\n?)+", re.MULTILINE)
_DATA = re.compile(r"""( *)"?(data|stringData)"?: *(\{.*|#.*)?""")
_INLINE_VALUE = re.compile(r""": *["']?([^\s"',{}]+)""")
_ENCODED_FIELD = re.compile(
    r"""\n ++"?([\w.-]++)"?: ++["']?([A-Za-z0-9+/]{6,}+={0,2})["']?,?[ \r]*+$""", re.MULTILINE
)
_CHECKSUM = re.compile(r"(?i)sum|hash|digest|sha|md5|integrity|public|etag|bundle")


def key_material(text: str) -> Iterator[Span]:
    """In a file such as `master.key`: every line, but for certificates and PEM boundaries."""
    for first, last in outside_public_blocks(text):
        for start, row in rows_of(text[first:last], first):
            if (line := row.lstrip()) and line != MASK:
                yield start + len(row) - len(line), start + len(row), ""


def setting_values(text: str, script: bool) -> Iterator[Span]:
    """In a file such as `.env`: each value but true and false, and any other line but a comment or
    a section's name. In a `script`, such as `.envrc`, the other lines are commands."""
    quote = ""  # opened by an earlier line's value
    for start, row in rows_of(text):
        name, value = _SETTING.findall(row)[0]
        if not name:
            value = value.lstrip()
        start += len(row) - len(value)
        continued, quote = quote, _open_quote(quote, value if name or quote else "")
        command = not name and not continued and (script or _OPERATOR.search(value))
        runs = _RUNS.search(value) and not value.startswith("'")
        if command or runs or (not name and _NO_SETTING.match(value)):
            continue
        if name and (script or _OPERATOR.search(value)):
            value = _SHELL_WORD.findall(value)[0]
        if value and value != MASK and not (name and _SWITCH.fullmatch(value)):
            sure = _SECRET_FIELD.search(name) and len(value) >= 6
            sure = sure and not value.strip("\"'").startswith("$")
            yield start, start + len(value), "a credential" if sure else ""


def _open_quote(opened: str, value: str) -> str:
    """The quotation mark that is still open after a line's value."""
    if opened:
        return "" if opened in value else opened
    return value[0] if value.startswith(("'", '"')) and value[0] not in value[1:] else ""


def structured_values(text: str, offset: int = 0, every_field: bool = False) -> Iterator[Span]:
    """In a file such as `secrets.yml`. Playbooks and charts get such names too, so what may be code
    stays: references, switches, and unquoted words under a name that suggests no secret."""
    for start, row in rows_of(text, offset):
        name, value = _FIELD.findall(row)[0]
        if value == MASK or _NO_LITERAL.match(value) or _RUNS.search(value):
            continue
        if name in _PLAIN_FIELDS and not every_field:
            continue
        secret = _SECRET_FIELD.search(name) or (every_field and name)
        if not secret and _SMALL_NUMBER.fullmatch(value):
            continue
        if secret or _ONE_WORD.match(value) or _QUOTED.match(value):
            yield start + len(row) - len(value), start + len(row), ""


def manifest_secrets(text: str) -> Iterator[Span]:
    """The values of Kubernetes Secrets, with or without the line that says `kind: Secret`."""
    if "stringData" in text or _SECRET.search(text):
        for document in _DOCUMENT.finditer(text):
            yield from _data_values(document[0], document.start())
    for field in _ENCODED_FIELD.finditer(f"\n{text}"):
        name, value = field.groups()
        padded = value.endswith("=") and len(value) % 4 == 0 and len(value) >= 16
        encoded = padded or (encodes_text(value) and (is_generated(value) or "=" in value))
        if encoded and not _CHECKSUM.search(name):
            yield field.start(2) - 1, field.end(2) - 1, ""


def _data_values(document: str, offset: int) -> Iterator[Span]:
    secret = bool(_SECRET.search(document))
    depth = None  # the indentation of the `data:` line that the row is under
    for start, row in rows_of(document, offset):
        if depth is not None and (not row or row[: depth + 1].isspace()):
            yield from structured_values(row, start, every_field=True)
        elif (data := _DATA.fullmatch(row)) and (secret or data[2] == "stringData"):
            depth = len(data[1])
            for field in _INLINE_VALUE.finditer(row, data.start(3)) if data[3] else ():
                yield start + field.start(1), start + field.end(1), ""
        else:
            depth = None
