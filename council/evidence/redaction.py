"""Removes secrets from text, without changing how many lines it has."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

MASK = "[REDACTED]"

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      sk-(?:ant|or|proj|svcacct|admin)-[\w-]{16,} | sk-(?=[\w-]{0,80}\d)[\w-]{32,}
    | sk-[A-Za-z0-9]{20,} | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}
    | (?:AKIA|ASIA)[A-Z0-9]{16}
    | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}
    | xox[abeprs]-[\w-]{10,} | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9]{20,}
    | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | xai-[A-Za-z0-9]{30,} | pypi-AgE[\w-]{30,}
    | SG\.[\w-]{20,}\.[\w-]{20,} | eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)
_AFTER_PREFIX = re.compile(
    r"""( ://[^\s:/@]{0,200}:(?=[^\s/]{1,200}@)(?![$<{%]) )[^\s/]{1,200}(?=@)
    | ( hooks\.slack\.com/services/ )[\w/]{20,}
    | ( (?:Bearer|Basic)\ )(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{20,}
    | ( AccountKey= )[\w+/=]{40,}""",
    re.VERBOSE | re.ASCII,
)
_ASSIGNED = re.compile(
    r"""((?:secret|passw(?:or)?d|token|(?:api|access|private|secret)[_-]?key)
     ["']?[ ]{0,8}[:=]>?[ ]{0,8})
    (?:(["'])(?=[^\s"']{0,200}\d)(?![$<{%])[^\s"']{8,200}(?=\2)
     | (?=[\w+/-]{0,200}\d)[\w+/=-]{20,200}(?![\w(.\[]))""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----)[\s\S]){0,20000})"
)
_KEY_BODY = re.compile(r"[A-Za-z0-9+/=]{24,}|[A-Za-z0-9+/]{2,}=+")
# A hunk can show the middle of a key without its header.
_KEY_LINE = re.compile(
    r"^( *(?:\d+ [-+|] )?[ \t\"']*)(?=\S*[a-z])(?=\S*[A-Z])[A-Za-z0-9+/]{64,76}"
    r"(?=(?:\\n)?[\"',\r]*$)",
    re.MULTILINE,
)
_ENV_VALUE = re.compile(r"^((?: *\d+ [-+|] )?[ \t#]*(?:export )?[\w.:/-]+ *= *)\S.*", re.MULTILINE)
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
_SHORTEST_VALUE = 8
_CREDENTIAL_FILES = (".envrc", ".npmrc", ".pypirc", "credentials")


def holds_credentials(path: str) -> bool:
    """Whether every value in this file is a secret: `.env` and its like, but not their samples."""
    name = PurePosixPath(path).name.lower()
    if name.endswith((".example", ".sample", ".template", ".dist")):
        return False
    return name in _CREDENTIAL_FILES or name.endswith(".env") or name.startswith(".env.")


class Redactor:
    def __init__(self, environ: Mapping[str, str], key_variables: Iterable[str] = ()) -> None:
        """`key_variables` name the seats' keys; variables with secret-like names count as well."""
        named = {*key_variables, *filter(_SECRET_VARIABLE.search, environ)}
        values = {environ.get(name, "").strip() for name in named}
        self._values = sorted((v for v in values if len(v) >= _SHORTEST_VALUE), key=len)[::-1]

    def __call__(self, text: str, path: str | None = None) -> str:
        for value in self._values:
            text = text.replace(value, MASK + "\n" * value.count("\n"))
        if path and holds_credentials(path):
            text = _ENV_VALUE.sub(rf"\1{MASK}", text)
        text = _PRIVATE_KEY.sub(lambda key: key[1] + _KEY_BODY.sub(MASK, key[2]), text)
        text = _KEY_LINE.sub(rf"\1{MASK}", text)
        text = _TOKEN.sub(MASK, text)
        text = _AFTER_PREFIX.sub(rf"\1\2\3\4{MASK}", text)
        return _ASSIGNED.sub(rf"\1\2{MASK}", text)
