"""The values of a seat's `headers` setting, in which `$NAME` or `${NAME}` names a variable."""

import re
from collections.abc import Iterable, Mapping

_REFERENCE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Z_][A-Z0-9_]*)\b)")


def named_variables(value: str) -> list[str]:
    return [braced or bare for braced, bare in _REFERENCE.findall(value)]


def expand(value: str, environ: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda named: environ.get(named[1] or named[2], "").strip(), value)


def secret_parts(values: Iterable[str]) -> list[str]:
    """Return each value and its last word, since the token of `Bearer TOKEN` is quoted alone."""
    return [part for value in values for part in (value, *value.split()[-1:])]
