"""Where a seat's calls go, and the key that goes with them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from council.model.errors import CouncilError
from council.model.settings import expand, named_variables, secret_parts
from council.network import is_loopback
from council.seats.provider import Environ

_SHORTEST_SECRET = 6  # local servers take stand-ins such as "x", which occur in any sentence
_MASKED_KEY = re.compile(r"[\w-]{1,24}\*{4,}[\w-]{0,8}")  # as providers quote a wrong key


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)
    key: str | None = field(default=None, repr=False)
    key_variable: str | None = None
    key_header: str | None = None  # None sends the key as a bearer token
    usual_headers: Mapping[str, str] = field(default_factory=dict)  # the provider's
    own_headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # the user's

    @property
    def host(self) -> str:
        """The host and port. They are safe to show, while the rest may hold a credential."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def loopback(self) -> bool:
        return is_loopback(urlsplit(self.base_url).hostname or "")

    @property
    def headers(self) -> dict[str, str]:
        """The headers of every request. The user's own win, however they spell a name."""
        pairs = [("Accept-Encoding", "identity"), *self.usual_headers.items()]
        if self.key:
            bearer = "Authorization", f"Bearer {self.key}"
            pairs.append((self.key_header, self.key) if self.key_header else bearer)
        pairs += self.own_headers.items()
        return dict({name.lower(): (name, value) for name, value in pairs}.values())

    def url(self, path: str, query: str = "") -> str:
        base = urlsplit(self.base_url)
        query = "&".join(filter(None, [base.query, query]))
        return base._replace(path=base.path.rstrip("/") + path, query=query).geturl()

    def redact(self, text: str) -> str:
        """Remove the key, password and headers, since servers quote them in errors."""
        password = unquote(urlsplit(self.base_url).password or "")
        for secret in (self.key or "", password, *secret_parts(self.own_headers.values())):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[REDACTED]")
        return _MASKED_KEY.sub("[REDACTED]", text) if "****" in text else text


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url := url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise CouncilError(f"{source} is not an http(s) URL.", "Write it as https://HOST/PATH.")
    return url


def first_set(environ: Environ, variables: Sequence[str]) -> tuple[str, str] | None:
    """Return the name and value of the first of these variables that is not blank."""
    values = ((name, environ.get(name, "").strip()) for name in variables)
    return next(((name, value) for name, value in values if value), None)


def read_headers(environ: Environ, configured: Mapping[str, str]) -> dict[str, str]:
    """Return a seat's own headers, with the variables that they name filled in."""
    headers = {}
    for name, value in configured.items():
        for variable in named_variables(value):
            if not first_set(environ, [variable]):
                raise CouncilError(f"{variable} is not set.", f"Export it for the header {name}.")
        headers[name] = expand(value, environ).strip()
        if not re.fullmatch(r"[ -~]*", headers[name]):
            cause = f"The header {name} holds a line break or a character outside ASCII."
            raise CouncilError(cause, "Copy its value again.")
    return headers


def read_key(environ: Environ, variables: Sequence[str]) -> tuple[str, str]:
    """Return the variable that holds the key, and the key."""
    if not (found := first_set(environ, variables)):
        if re.fullmatch(r"[A-Z_][A-Z0-9_]*", name := variables[0]):
            raise CouncilError(f"{name} is not set.", f"Export your key as {name}.")
        remedy = "Give the name of a variable there, not the key itself."  # so it is not quoted
        raise CouncilError("`api_key_env` names no variable that is set.", remedy)
    if not re.fullmatch(r"[!-~]+", found[1]):
        cause = f"{found[0]} holds a space, a line break or a character outside ASCII."
        raise CouncilError(cause, "Copy the key again.")
    return found
