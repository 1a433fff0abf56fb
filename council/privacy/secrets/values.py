"""Tells values that could be secrets from words, names, references and code."""

import base64
import re

from council.privacy.secrets.names import Holds, words_of
from council.privacy.secrets.spans import MASK

_JUDGED = 400  # characters of a value; a longer one is only ever encoded data
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNPRONOUNCEABLE = re.compile(r"^[^aeiouy]*$|[^aeiouy]{5}|q[^ul]|^.{0,2}$|.{17}", re.IGNORECASE)
_TECHNICAL_TERM = (
    r"(?i)(?:sha|aes|rsa|hs|rs|es|ed|base|utf|int|uint|float|crc|pkcs|x|b|u)[-_]?"
    r"(?:25519|128|224|256|384|509|512|12|16|32|64|8)(?!\d)"
    r"|(?:sha|md|oauth|argon|pbkdf|http|ipv|(?<![a-z])v|ec)\d(?!\d)|i18n|k8s|2fa"
)
_SAMPLE = re.compile(
    r"example|dummy|fake|test|sample|your|change|xxxx|placeholder|\*\*\*|\.\.\.|pass|secret|1234",
    re.IGNORECASE,
)
_SUBSTITUTION = (
    r"\$\([^)]*\)|\$\([a-z./]+(?:\s|$)|[$#%]\{[^}]*\}|\$\{\w+(?:[:\[(.]|$)|\{\{|<%|`.*`|\{[\w.]*\}"
    r"|^\$(?:[A-Z_\d]+|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|env:\w+)(?:$|[-:./\[])"
    r"|\$[A-Z]+_[A-Z_]+|\$[A-Z]{4,}$|^%\w+%$|^%(?:\w*\(.*|[sdv])$|^<.*>$|^\[.*\]$|^@\w+@$"
)
# What stands between two strings can be taken for a third, and a string may hold a command.
_CODE = (
    r"^[+.,)].*[+.,(]$|[a-z]{3}\w{0,8}\((?:.*\)|$)|^\)|\)[;{(]|==[^=]|\(\?:|\\[sdw][+*]|\[\^|\$IFS|\{\$"
    r"|(?:;|&&|\|)(?:[a-z]{2,}|\.?/[\w./]+)(?:$|[ ;&|<>])"
)
_NO_SECRET = r"""(?x)
    (?:~|\.\.?|[A-Z]:)?(?:[/\\]++[a-z_.][\w.-]*+)+/?     # a path
    | [\w./-]+\.(?:json|pem|key|txt|ya?ml|p12|jks|crt|html?|php|js|ts|py|sh|com|org|net|io)
    | (?:[a-z+]+://|arn:|urn:|vault:|file:|env:|classpath:|projects/|ENC[(\[]).*
    | [a-z_]+(?::[\w,.]+)?(?:\|[a-z_]++(?::[^|]++)?)+            # validation rules
    | (?:min|max|size|same|between):[\w,]+
    | [\^~<>=v]*\d+(?:\.[\dx*]+)+(?:-[a-z]+[.\d]*)? | \d{4}-\d\d-\d\d.*   # a version or a date
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z]+)+ | \^.*\$ | .*\[(?:a-z|A-Z|0-9).*    # an address or a pattern
    | \[[\da-f:]*\]:\d+ | [A-Z]{2,}[\w-]*-\d\.\d[\w-]*                    # a port or a licence
    | \W* | (.)\1+ | (?:YOUR|MY)[A-Z_]+ | [xX*.]+ | .*\.\.\. | --?[a-z][a-z-]* | (?i:your)[-_].*
    | (?i:required|optional|nullable|sometimes|confirmed|hashed|string|boolean|number|hidden
        |enabled|disabled|undefined|default|inherit|include|redacted|filtered|unknown|prompt)
    """
_CREDENTIAL_WORDS = {"password", "passwords", "passwd", "pass", "pwd", "pw", "secret", "secrets"}
_CREDENTIAL_WORDS |= {"token", "key", "hash", "credentials", "auth", "passphrase", "tls"}
_SENTENCE_WORDS = {"the", "is", "to", "of", "be", "not", "your", "an", "de", "for", "and", "or"}
_OPERAND = r"[$@&*!?:+-]{0,2}[A-Za-z_]\w*+[?!]?"
_EXPRESSION = re.compile(rf"{_OPERAND}(?:(?:\.|->|::|[-+*/%|&<>?=]{{1,3}})(?:{_OPERAND}|\d+))*>*")
_CALL = re.compile(r"[^(\[{]*+(?:\(.*\)|\[.*\]|\{.*\}|[(\[{](?:.*[,(\[{])?\s*$)")


def is_generated(value: str) -> bool:
    """Whether it is made of random characters rather than words."""
    pieces = _PIECE.findall(re.sub(_TECHNICAL_TERM, "Term", value))
    size = sum(map(len, pieces))
    in_words = sum(len(piece) for piece in pieces if not _UNPRONOUNCEABLE.search(piece))
    return size >= 6 and (in_words < size * 0.5 or len(pieces) * 3 >= size)


def is_key(value: str) -> bool:
    """Whether it is long and random enough to be a key, whatever it is called."""
    one_word = re.fullmatch(r"[!-~]{16,}", value)
    return bool(one_word) and is_generated(value) and _is_literal(value)


def is_sample(value: str) -> bool:
    return bool(_SAMPLE.search(value))


def is_reference(value: str) -> bool:
    """Whether part of it could run, or be replaced by a shell or a template."""
    value = value[:_JUDGED]
    return bool(re.search(_SUBSTITUTION, value) or re.search(_CODE, value))


def is_expression(value: str, rest_of_line: str) -> bool:
    """Whether an unquoted value reads as code: a variable, an attribute, a call or a sum."""
    value = value[:_JUDGED]
    if re.search(r"[(\[{]", value) and _CALL.match(value + rest_of_line):
        return True
    if not _EXPRESSION.fullmatch(value):
        return False
    if re.fullmatch(r"(?:[a-z_]+\d?\.)+[A-Za-z_]\w*|[A-Z]+(?:_[A-Z\d]+)+", value):
        return True
    if len(value) >= 12 and is_generated(value):
        return False
    digits = re.findall(r"\d+", re.sub(_TECHNICAL_TERM, "", value))
    named = "_" in value or not _CREDENTIAL_WORDS.isdisjoint(words_of(value))
    return not digits or (named and not value[0].isupper() and len("".join(digits)) == 1)


def is_secret(value: str, holds: Holds) -> bool:
    """Whether a literal that is given to a name of this sort could be a real credential."""
    if holds is Holds.PERHAPS:
        return is_key(value)
    if not _is_literal(value):
        return False
    if holds is Holds.PASSWORD:
        return _is_passphrase(value) if " " in value else _is_password(value)
    if " " in value or len(value) < 8 or not value.isascii():
        return False
    long_phrase = holds is Holds.KEY and len(value) >= 20 and "secret-" in value
    return (has_digits(value) and not _is_name(value)) or is_key(value) or long_phrase


def stands_out(value: str, holds: Holds) -> bool:
    """Whether a literal that is only near a name looks like a credential by itself."""
    if is_key(value):
        return True
    if holds is Holds.PERHAPS or value.isalpha() or not re.fullmatch(r"[!-~]{7,}", value):
        return False
    has_letters = re.search(r"[A-Za-z][^A-Za-z]*+[A-Za-z]", value)
    if not (has_letters and has_digits(value) and _is_literal(value)):
        return False
    mixed = value not in (value.lower(), value.upper()) or re.search(r"[!@#$^&*]", value)
    if re.search(r"[=:/(<\\]", value):
        return bool(mixed) and len(value) >= 10 and is_generated(value)
    return bool(mixed) or (holds is not Holds.KEY and value.isalnum())


def encodes_text(value: str) -> bool:
    """Whether it is the base64 of readable text."""
    if len(value) % 4 or not re.fullmatch(r"[A-Za-z0-9+/]{6,}={0,2}", value):
        return False
    return bool(re.fullmatch(rb"[ -~\t\r\n]+", base64.b64decode(value)))


def _is_literal(value: str) -> bool:
    if MASK[:-1] in value or is_reference(value):
        return False
    base64_with_slash = re.fullmatch(r"/[A-Za-z\d+/]{23,}=*", value) and is_generated(value)
    return bool(base64_with_slash) or not re.fullmatch(_NO_SECRET, value[:_JUDGED])


def has_digits(value: str) -> bool:
    """Whether it has digits, other than those of a term such as `sha256`."""
    return bool(re.search(r"\d", re.sub(_TECHNICAL_TERM, "", value)))


def _is_name(value: str) -> bool:
    """A small number, or the name of a variable."""
    return bool(re.fullmatch(r"\d{1,11}|[A-Z]+\d?(?:_[A-Za-z]+\d{0,3})+", value))


def _is_password(value: str) -> bool:
    if len(value) < 6 or not (value.isascii() or re.search(r"[A-Za-z]{2}", value)):
        return False
    if has_digits(value):
        return True
    words = words_of(value)
    names_a_field = re.fullmatch(r"[\w.:#/\[\]-]+", value) and _CREDENTIAL_WORDS.intersection(words)
    label = re.fullmatch(r"[A-Z][a-z-]+[:.]?|[A-Z]+(?:_[A-Z\d]+)+|[a-z_]+(?:\.[a-z_]+)+", value)
    if label or not value.isascii() or (names_a_field and len(words) <= 3):
        return False
    return len(value) >= 8 or not value.isalpha()


def _is_passphrase(value: str) -> bool:
    """Several plain words that are no sentence."""
    words = value.split()
    prose = (_SENTENCE_WORDS | _CREDENTIAL_WORDS).intersection(words)
    return bool(re.fullmatch(r"[a-z]{2,}(?: [a-z]{2,}){3,}(?: \d+!?)?", value)) and not prose
