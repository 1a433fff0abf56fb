"""What credentials look like.

Every pattern opens with literal text, which `re` finds at the speed of a plain search, and is
compiled only once that text has been seen. Repeats are bounded or consume what they scan, so
time is linear.
"""

import re
from collections.abc import Iterator

MASK = "[REDACTED]"

Span = tuple[int, int, str]
"""Start, end, and the kind in words; no kind means hide it, but it is too doubtful to warn of."""

_TOKENS = {
    "an API key": {
        "sk-": r"(?:(?:ant|or|proj|svcacct|admin)-[\w-]{16,}|(?=[\w-]{0,80}\d)[\w-]{32,}"
        r"|[A-Za-z0-9]{20,})",
        "AIza": r"[\w-]{30,}",
        **dict.fromkeys(("gsk_", "xai-", "pplx-", "r8_", "lin_api_"), r"[A-Za-z0-9]{30,}"),
        **dict.fromkeys(("nvapi-", "csk-", "tvly-"), r"(?=[\w-]{0,80}\d)[\w-]{30,}"),
        **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{16,}"),
        "SG.": r"[\w-]{20,80}\.[\w-]{20,}",
    },
    "a cloud key": {
        **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
        **dict.fromkeys(("ya29.", "GOCSPX-"), r"[\w.-]{20,}"),
        **dict.fromkeys(("dop_v1_", "dapi"), r"[a-f0-9]{32,}"),
        "ABSK": r"[A-Za-z0-9+/=]{60,}",
    },
    "an access token": {
        "gh": r"[pousr]_[A-Za-z0-9]{30,}",
        "github_pat_": r"\w{30,}",
        **dict.fromkeys(("glpat-", "glrt-", "dckr_pat_", "pypi-AgE", "ATATT3"), r"[\w=-]{20,}"),
        "xox": r"[abceprs]-[\w-]{10,}",
        "xapp-": r"\d-[\w-]{20,}",
        **dict.fromkeys(("hf_", "npm_", "shpat_", "sbp_", "AGE-SECRET-KEY-"), r"[A-Za-z0-9]{30,}"),
        "hvs.": r"[\w-]{24,}",
        "eyJ": r"(?<![_-]eyJ)[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    },
}
_AFTER = {
    "://": (r"[^\s:/@]{0,200}+:(?![$<{%])([^\s/\"'`]{1,200})@(?=[\w\[$<{])", "a password in a URL"),
    "hooks.slack.com/services/": (r"([\w/]{20,})", "a webhook"),
    "discord.com/api/webhooks/": (r"([\w/-]{40,})", "a webhook"),
    "Bearer ": (r"(?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{20,})", "an access token"),
    "Basic ": (r"(?=[a-z]{0,9}[A-Z\d]\w{0,20}[A-Z\d])([A-Za-z0-9+/]{14,}={0,2})(?![\w(])", ""),
    "AccountKey=": (r"([\w+/=]{40,})", "a cloud key"),
    "sig=": (r"(?<=[?&]sig=)([\w%+/=]{40,})", "a cloud key"),
}
_SECRET_NAMES = ("secret", "passw", "pwd", "token", "key", "credential")
_ASSIGNMENT = (
    r"""(?:or)?d?s?(?:_base)?["']?\]?(?:: ?(?:str|string|&str))?"""
    r"""[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,8}"""
    r"""(?:[bru]?(["'`])(?![$<{%])([^\s"'`]{6,400})\1|([\w+/=~!@#%^*.-]{8,400}+)(?![(\[]))"""
)
_KEY_QUALIFIER = re.compile(
    r"(?:api|access|private|secret|signing|encryption|auth|master|license|subscription|openai)[_-]?$"
)
_PLACEHOLDER = re.compile(
    r"example|dummy|fake|test|sample|your|change|xxxx|placeholder|\*\*\*|\.\.\.|pass|secret|1234",
    re.IGNORECASE,
)
_GUTTER = r"(?: *\d+ [-+|] )?"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----((?:[^-]++|-(?!----)){0,400}+)"
)
_KEY_BODY = r"(?<!\\)(?:[A-Za-z0-9+/]{24,}=*|[A-Za-z0-9+/]{2,}=+)"
# A hunk can show the middle or the end of a key without its header.
_KEY_LINE = re.compile(rf"""{_GUTTER}[ \t"']*+([A-Za-z0-9+/]{{64,76}})(?:\\n)?["',+\\ \r]*""")
_KEY_END = r"""(?:\\n)?([A-Za-z0-9+/]++=*)(?:\\n)?["',+\\ \r]*\n?[ \d|+\t"'-]*\Z"""
_SETTING = rf"(?m)^{_GUTTER}([ \t#]*+(?:export )?[\w.:/@-]++[ \t]*=[ \t]*)?(.*)"
_FIELD = rf"""(?m)^{_GUTTER}[ \t#{{-]*+(?:["']?([\w./-]++)["']?[ \t]*+(?:=|:(?!//))[ \t]*+)?(.*)"""
_SECRET_FIELD = r"(?i)key|token|secret|pass|pwd|auth|credential"
_PLAIN_FIELDS = ("apiVersion", "kind", "name", "namespace", "type", "uses")
_NO_LITERAL = r"""\W*$|["']?(?:\$[{(]|\{\{|<%)|\[[\w .-]*\]$|@@|\d+ [-+|]$"""
# A comment or more fields may follow it, and a nested object counts as one.
_ONE_WORD = r"""\S++(?:$| ++#)|"[^" ]*+" *+[,}]|\{ *+["']"""
_LOWERCASE = bytes(range(256)).lower()


def find_secrets(text: str, settings: bool, structured: bool) -> Iterator[Span]:
    """Lines may carry the numbers and marks of evidence. Spans may overlap.

    `settings` says that the text is from a file like `.env`, and `structured` like `secrets.yml`.
    """
    yield from _tokens(text)
    yield from _private_keys(text)
    yield from _assigned(text)
    if settings:
        yield from _settings(text)
    if structured:
        yield from _structured(text)


def _tokens(text: str) -> Iterator[Span]:
    for kind, shapes in _TOKENS.items():
        for start, rest in shapes.items():
            if start in text:
                # The token opens a word, or follows an escape such as \n or %20.
                literal = re.escape(start)
                opens = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nt]{literal})|(?<=%..{literal}))"
                for found in re.finditer(literal + opens + rest, text, re.ASCII):
                    yield *found.span(), kind
    for start, (rest, kind) in _AFTER.items():
        if start in text:
            for found in re.finditer(re.escape(start) + rest, text, re.ASCII):
                if found[1] != MASK:
                    sample = len(found[1]) < 6 or _PLACEHOLDER.search(found[1])
                    yield *found.span(1), "" if sample else kind


def _private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        for key in re.finditer(_PRIVATE_KEY, text):
            for body in re.compile(_KEY_BODY).finditer(text, *key.span(1)):
                yield *body.span(), "a private key"
        for end in re.finditer(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY", text):
            last = re.compile(_KEY_END).search(text, max(0, end.start() - 110), end.start())
            if last and len(last[1]) % 4 == 0 and not last[1].isdigit():
                yield *last.span(1), ""
    start = 0
    for row in text.split("\n"):
        found = len(row) >= 64 and _KEY_LINE.fullmatch(row)
        if found and found[1] not in (found[1].lower(), found[1].upper()):
            yield start + found.start(1), start + found.end(1), ""
        start += len(row) + 1


def _assigned(text: str) -> Iterator[Span]:
    """A literal given to a name such as `password` or `API_KEY`."""
    lowered = text.encode("ascii", "replace").translate(_LOWERCASE).decode()  # keeps every offset
    for name in _SECRET_NAMES:
        if name not in lowered:
            continue
        for found in re.finditer(name + _ASSIGNMENT, lowered):
            at, quoted = found.start(), bool(found[1])
            if name == "key" and not _KEY_QUALIFIER.search(lowered, max(0, at - 14), at):
                continue
            start, end = found.span(2 if quoted else 3)
            value = text[start:end]
            if _is_literal_secret(value, quoted, password=name == "passw"):
                sure = len(value) >= 16 and _is_random(value) and not _PLACEHOLDER.search(value)
                yield start, end, "a password or key" if sure else ""


def _is_literal_secret(value: str, quoted: bool, password: bool) -> bool:
    if MASK in value or (value.startswith(("/", "./", "http")) and not _is_random(value)):
        return False
    if re.fullmatch(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Z]+(?:_[A-Z\d]+)+", value):
        return False  # an attribute, or the name of a variable
    digits = any(map(str.isdigit, value))
    if quoted:
        return (digits and len(value) >= 8) or _is_random(value) or (password and _typed(value))
    if re.fullmatch(r"[a-z\d]{1,15}(?:_[a-z\d]{1,15})+", value):
        return False
    return _is_random(value) or (digits and len(value) >= (8 if password else 24))


def _typed(value: str) -> bool:
    """Whether it could be somebody's password, rather than a label or a field's name."""
    return not re.search(r"(?i)passw|^\W+$", value) and (len(value) >= 8 or not value.isalpha())


def _is_random(value: str) -> bool:
    """Keys switch between digits and cases far more often than words and names do."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    return len(value) >= 16 and len(runs) * 3.2 >= len(value)


def _settings(text: str) -> Iterator[Span]:
    """In a credentials file: each value, and any other line but a comment or a section's name."""
    for line in re.finditer(_SETTING, text):
        name, value = line[1], line[2].rstrip()
        plain = not name and re.match(r"\s*(?:#|\[[\w .-]*\]$|@@|\d+ [-+|]$|…$)", value)
        if value and value != MASK and not plain:
            named = name and re.search(r"(?i)key|token|secret|passw|auth", name)
            sure = named and len(value) >= 6 and not value.strip("\"'").startswith("$")
            yield line.start(2), line.start(2) + len(value), "a credential" if sure else ""


def _structured(text: str) -> Iterator[Span]:
    """Such a name is also given to playbooks and charts, so what may be code is left to be read:
    references, and several words under a name that suggests no secret."""
    for line in re.finditer(_FIELD, text):
        name, value = line[1] or "", line[2].rstrip()
        if value == MASK or name in _PLAIN_FIELDS or re.match(_NO_LITERAL, value):
            continue
        if re.match(_ONE_WORD, value) or re.search(_SECRET_FIELD, name or value.partition(":")[0]):
            yield line.start(2), line.start(2) + len(value), ""
