"""Removes secrets from text, without changing how many lines it has."""

import re
from collections.abc import Iterable, Iterator, Mapping

from council.evidence.privacy.secrets import MASK, Span, find_secrets

__all__ = ["MASK", "Redactor", "holds_credentials", "is_key_store"]

_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD)$")
_SHORTEST_VALUE = 8
_CREDENTIAL_FILES = (
    *(".envrc", ".npmrc", ".pypirc", ".netrc", "_netrc", ".pgpass", ".htpasswd", ".dev.vars"),
    *("credentials", ".git-credentials"),
)
_SAMPLES = (".example", ".sample", ".template", ".dist", ".md", ".py", ".js", ".ts")
_STRUCTURED = re.compile(r"(?:secrets?|credentials)\.(?:json|toml|ya?ml)|kubeconfig")
_KEY_STORE = re.compile(
    rf"""\.(?:aws|dockercfg|gnupg|kube|ssh) | .*id_(?:dsa|ecdsa|ed25519|rsa)(?:_sk)?
    | .*\.(?:crt|key|p12|pem|ppk|tfstate|tfstate\.backup|tfvars)
    | {_STRUCTURED.pattern}""",
    re.VERBOSE | re.DOTALL,
)


def is_key_store(path: str) -> bool:
    """A file, or one in a folder, that exists to hold keys. No seat is shown it unasked."""
    return any(map(_KEY_STORE.fullmatch, path.lower().split("/")))


def holds_credentials(path: str) -> bool:
    """Whether every value in this file is a secret: `.env` and its like, but not their samples."""
    name = path.rpartition("/")[2].lower()
    named = name in _CREDENTIAL_FILES or name.endswith(".env") or name.startswith(".env.")
    return named and not name.endswith(_SAMPLES)


def _is_structured(path: str) -> bool:
    """A workflow is code whatever its name, and a line hidden from review would still run."""
    folder, _, name = path.lower().rpartition("/")
    return bool(_STRUCTURED.fullmatch(name)) and folder != ".github/workflows"


class Redactor:
    def __init__(self, environ: Mapping[str, str], key_variables: Iterable[str] = ()) -> None:
        """`key_variables` name the seats' keys; variables with secret-like names count as well."""
        values = {environ.get(name, "").strip() for name in key_variables}
        guessed = {environ[name].strip() for name in filter(_SECRET_VARIABLE.search, environ)}
        # A word such as "postgres" is all over ordinary code, and hiding it would give it away.
        values |= {each for each in guessed if not (each.isalpha() and len(each) < 16)}
        self._values = sorted(value for value in values if len(value) >= _SHORTEST_VALUE)

    def __call__(self, text: str, path: str | None = None) -> str:
        pieces, done = [], 0
        for start, end, _ in sorted(self._spans(text, path)):
            if start >= done:
                pieces += [text[done:start], MASK]
            if end > done:
                pieces.append("\n" * text.count("\n", max(start, done), end))
                done = end
        return "".join([*pieces, text[done:]])

    def find(self, text: str, path: str | None = None) -> list[tuple[int, str]]:
        """The line (from 0) and kind of each secret that is certain enough to warn of."""
        found, line, done = [], 0, 0
        for start, end, kind in sorted(self._spans(text, path), key=lambda each: each[0]):
            if kind and start >= done:
                line += text.count("\n", done, start)
                found.append((line, kind))
                line, done = line + text.count("\n", start, end), end
        return found

    def _spans(self, text: str, path: str | None) -> Iterator[Span]:
        structured = bool(path and _is_structured(path))
        yield from find_secrets(text, bool(path and holds_credentials(path)), structured)
        for value in self._values:
            start = text.find(value)
            while start >= 0:
                yield start, start + len(value), "a key from your environment"
                start = text.find(value, start + len(value))
