"""Which names are given to credentials."""

import re
from enum import Enum, auto
from functools import lru_cache


class Holds(Enum):
    """What a name says of its value."""

    PASSWORD = auto()  # may be a word that somebody chose
    KEY = auto()
    LOGIN = auto()  # a call, one of whose arguments may be a password
    PERHAPS = auto()  # a secret only if the value looks generated


STEMS = (
    *("pass", "pw", "psw", "psk", "secret", "token", "key", "cred", "auth", "salt", "pepper"),
    *("bearer", "cookie", "sess", "signature", "licen", "hmac", "jwt", "mnemonic", "phrase"),
    *("login", "connect", "mysqli", "pdo", "crypt", "_pat", "_pin", "_sk", "bind", "webhook"),
)
"""Every credential's name holds one of these."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VARIANT = re.compile(
    r"(?:_(?:b|base|bytes|ci|data|default|dev|development|enc|encoded|hash|hex|live|local|new|old"
    r"|plain|plaintext|primary|prod|production|raw|secondary|staging|str|string|test|text|v|val"
    r"|value|wo|confirmation))+$"
)
_ENDINGS = {
    Holds.PASSWORD: r"pass_?(?:word|wd|phrase|code)s?|secret|_(?:db|admin|root|user)?(?:pass|pwd?)"
    r"|(?:require|store|key|ssh|bind|root|smtp|mysql|control)(?:pass|pw)|userpwd|_(?:psk|pswd?|pin|mnemonic)"
    r"|masterauth|secret_?key|(?:seed|recovery)_phrase",
    Holds.KEY: r"tokens?|secrets|_(?:credentials?|creds|salt|pepper|bearer|pat|jwt|authorization)"
    r"|(?:api|app|access|account|admin|auth|client|consumer|crypto?|deploy|encrypt|encryption|hmac"
    r"|jwt|licen[sc]e|master|priv|private|service|session|shared|sign|signing|subscription|aes"
    r"|openai|write)_?keys?",
    Holds.LOGIN: r"auth|_(?:login|connect|connection|authenticate|authentication|mysqli|pdo|bind"
    r"|hmac|encrypt|decrypt)|(?:password|credentials?|secret|key)_(?:encoder|provider|spec)",
}
_ENDS_WITH = {holds: re.compile(f"(?:{ending})$") for holds, ending in _ENDINGS.items()}
_MENTIONS = re.compile(
    r"passw|secret|token|keys?(?:_|$)|_(?:pass|pwd|auth|cookie|session|signature|licen[sc]e|hmac"
    r"|jwt|sk|webhook|credentials?)(?:_|$)|sess(?:ion)?_?id$"
)
_DESCRIBES = re.compile(
    r"(?:_(?:id|ids|name|names|path|file|dir|url|uri|arn|type|ref|env|field|label|length|pattern"
    r"|regex|chars|alphabet|format|version|fingerprint|sha|digest|checksum|algorithm|prefix)"
    r"|_(?:public|pub|cache|idempotency|host|site|gpg|socket)_?key(?:_token)?)$"
)
_SECRET_ID = re.compile(r"(?:secret|sess(?:ion)?)_?id$")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)  # code uses the same names again and again
def what_it_holds(name: str) -> Holds | None:
    """Goes by the last word: `db_password` holds a password, and `password_file` does not."""
    words = _VARIANT.sub("", "_" + "_".join(words_of(name)))
    if _DESCRIBES.search(words) and not _SECRET_ID.search(words):
        return None
    for holds, ending in _ENDS_WITH.items():
        if ending.search(words):
            return holds
    return Holds.PERHAPS if _MENTIONS.search(words) else None
