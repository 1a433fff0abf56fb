"""Finds words that look like credentials by themselves, where the text is about signing in.

No syntax is assumed, so the word must look far more like a secret than one given a name.
"""

import re
from collections.abc import Iterator
from itertools import filterfalse

from council.privacy.secrets import values
from council.privacy.secrets.spans import Span, Starts, line_before, lowercase

CUES = (
    *("pass", "pwd", "secret", "credential", "creds", "token", "auth", "login", "log in", "logon"),
    *("sign in", "signin", "user", "admin", "root", "apikey", "api_key", "api-key", "api key"),
    *("keystore", "cipher", "crypt", "fernet", "hmac", "wifi", "ssid", "community", "_sid"),
    *("client(", "connect", " -u ", "account", "bearer", "ldap", "smtp", "ftp", "psk"),
)
_OTHER_WORDS = re.compile(r"author(?!i[sz])|pass(?:ed|es|ing|ive)|tokeni[sz]|usercontent")
# On the lines beside one of these, a value may stand alone or in a field of its own.
_OPENS_A_VALUE = re.compile(r"(?:pass\w*|secrets?|token|key|credentials)\W*$")
_WORD = re.compile(
    r"""(?<![\w$@#%.+/\\-])(?:-p)?([A-Za-z\d][\w+/!@#$%^*-]{8,200}+={0,2})(?![\w(\[]|\.\w)"""
)
_CHOSEN = re.compile(r"[A-Z][A-Za-z]{3,}[-_!@#$]?(?:\d{2,}[!@#$%*?]*|\d[!@#$%*?]+)")
_IDENTIFIER = re.compile(
    r"(?i)(?:id|h1|md5|sha\d*|sum|hash|digest|commit|rev|ref|version|integrity|nonce|etag|fingerprint)"
    r"""["']?[ ]?[:=-]?>?[ ]?["']?$|://\S*$"""
)
_ENCODED_LINE = re.compile(r"\s*+[\w+/=]{16,}\s*")  # may spell a cue by chance
_NO_KEY = re.compile(r"[a-z]{4}[/_-]|^sha\d+-|%[\dA-F]{2}.*%|^\w+%[23][\dA-F]")
_MIXED_OR_HEX = re.compile(r"(?=.*\d)(?:.*[A-Z]|.*[a-f\d]{32})")
_REACH = 160


def conspicuous_secrets(text: str, starts: Starts, source: bool) -> Iterator[Span]:
    cues = [at for cue in CUES if cue in starts for at in starts[cue]]
    if not cues or not _may_hold_one(text):
        return
    places = _places(lowercase(text), cues)
    words = {word.span(1) for a, b in places for word in _words(text, a, b)}
    for start, end in words:
        before = line_before(text, start)
        quoted = before.endswith(("'", '"', "[[", "%q("))
        user, percent, _ = text[start:end].partition("%")
        if percent and before.endswith("-U "):
            start += len(user) + 1
        if (quoted or not source) and _is_conspicuous(text[start:end], before, quoted):
            yield start, end, ""


def _may_hold_one(text: str) -> bool:
    """Whether any long word has a digit and a capital, or is hexadecimal. Most prose has none."""
    words = [word for word in filterfalse(str.isalpha, text.split()) if len(word) > 8]
    return any(map(_MIXED_OR_HEX.match, words))


def _words(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Those that start between the offsets, and are not cut short."""
    return (word for word in _WORD.finditer(text, start, end + 210) if word.start() < end)


def _places(lowered: str, cues: list[int]) -> Iterator[tuple[int, int]]:
    """The rest of each line that has a cue, and its neighbours if it ends with one."""
    for at in cues:
        before, rest = line_before(lowered, at), lowered[at : at + _REACH].partition("\n")[0]
        if _OTHER_WORDS.match(rest) or _ENCODED_LINE.fullmatch(before + rest):
            continue
        start, end = at - len(before), at + len(rest)
        if _OPENS_A_VALUE.match(rest):
            start -= len(line_before(lowered, max(0, start - 1))) + 1
            end += len(lowered[end + 1 : end + _REACH].partition("\n")[0]) + 1
        yield max(0, start), end


def _is_conspicuous(word: str, before: str, quoted: bool) -> bool:
    if not re.search(r"\d", word) or _IDENTIFIER.search(before[-80:]):
        return False
    if re.fullmatch(r"[a-f\d]{32,}", word):
        return quoted
    if not (re.search("[a-z]", word) and re.search("[A-Z]", word) and values.has_digits(word)):
        return False
    if _CHOSEN.fullmatch(word):
        return True
    return len(word) >= 12 and values.is_generated(word) and not _NO_KEY.search(word)
