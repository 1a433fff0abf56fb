"""Removes secrets from text, without changing how many lines it has."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from council.privacy.secrets.find import find_secrets
from council.privacy.secrets.names import what_it_holds
from council.privacy.secrets.paths import holds_credentials
from council.privacy.secrets.spans import MASK, Span
from council.privacy.secrets.values import is_secret

__all__ = ["MASK", "Redactor", "without_file_secrets"]

_SHORTEST_VALUE = 8
_VARIABLES = re.compile(r"(?:\s*+(?:#|(?:export )?[A-Z][A-Z\d_]*+=).*+)++\s*")


def _is_secret_variable(name: str, value: str) -> bool:
    holds = what_it_holds(name)
    if not holds or name in ("PWD", "OLDPWD"):
        return False
    # A word such as "postgres" is all over ordinary code, and hiding it would give it away.
    common_word = value.replace("_", "").isalpha() and len(value) < 16
    return not common_word and is_secret(value, holds)


class Redactor:
    def __init__(
        self,
        environ: Mapping[str, str],
        key_variables: Iterable[str] = (),
        secrets: Iterable[str] = (),
    ) -> None:
        """`key_variables` name the seats' keys; variables with secret-like names count as well."""
        values = {environ.get(name, "").strip() for name in key_variables} | set(secrets)
        stripped = {name: value.strip() for name, value in environ.items()}
        values |= {value for name, value in stripped.items() if _is_secret_variable(name, value)}
        self._values = sorted(value for value in values if len(value) >= _SHORTEST_VALUE)

    def __call__(self, text: str, path: str | None = None, also: Iterable[Span] = ()) -> str:
        """Masks the text's secrets, and `also` those that the caller has found."""
        pieces, done = [], 0
        for start, end, _ in sorted([*self.spans(text, path), *also]):
            if start >= done:
                pieces += [text[done:start], MASK]
            if end > done:
                pieces.append("\n" * text.count("\n", max(start, done), end))
                done = end
        return "".join([*pieces, text[done:]])

    def holds_key(self, text: str) -> bool:
        """Whether the text holds the value of one of the environment's secret variables."""
        return any(value in text for value in self._values)

    def find(self, text: str, path: str | None = None) -> list[tuple[int, str]]:
        """The line (from 0) and kind of each secret that is certain enough to warn of."""
        found, line, done = [], 0, 0
        for start, end, kind in sorted(self.spans(text, path), key=lambda each: each[0]):
            if kind and start >= done:
                line += text.count("\n", done, start)
                found.append((line, kind))
                line, done = line + text.count("\n", start, end), end
        return found

    def spans(self, text: str, path: str | None) -> Iterator[Span]:
        """Where the secrets are. Spans may overlap."""
        yield from find_secrets(text, path)
        for value in self._values:
            start = text.find(value)
            while start >= 0:
                yield start, start + len(value), "a key from your environment"
                start = text.find(value, start + len(value))


def without_file_secrets(text: str, file: Path) -> str:
    """Redacts a file that is about to lose its name: by that name, by the name that it links to,
    and as `.env` if it holds nothing but variables, as when one is piped in."""
    names = [file.absolute().as_posix(), file.resolve().as_posix()]
    if _VARIABLES.fullmatch(text):
        names.append(".env")
    return Redactor({})(text, next(filter(holds_credentials, names), names[0]))
