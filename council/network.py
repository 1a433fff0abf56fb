"""Builds every HTTP client, so that all of them follow the same proxies and certificates.

Certificates are the system's, unless SSL_CERT_FILE or SSL_CERT_DIR names others. The proxy is
chosen for each address, as httpx would parse every variable first and fail on one that is unused.
"""

import ipaddress
import os
import re
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.request import getproxies, getproxies_environment, proxy_bypass

import httpx
import truststore

from council.version import VERSION

T = TypeVar("T")
_USER_AGENT = {"User-Agent": f"git-council/{VERSION}"}
_USUAL_PORTS = {"http": 80, "https": 443}


class SetupError(httpx.TransportError):
    """A proxy or certificate variable cannot be used, so trying again is of no use."""


def client(headers: Mapping[str, str], **options: Any) -> httpx.Client:
    return httpx.Client(transport=_ProxyTransport(), headers=_headers(headers), **options)


def async_client(url: str, headers: Mapping[str, str], **options: Any) -> httpx.AsyncClient:
    """Return a client for the one server that this URL names."""
    transport = _open_pool(httpx.AsyncHTTPTransport, httpx.URL(url))
    return httpx.AsyncClient(transport=transport, headers=_headers(headers), **options)


def settings_for(url: str) -> dict[str, Any]:
    """The same proxy and certificates, for a library that needs a client of its own kind."""
    return {"proxy": proxy_for(httpx.URL(url)), "verify": _certificates(), "trust_env": False}


def _headers(given: Mapping[str, str]) -> httpx.Headers:
    headers = httpx.Headers(_USER_AGENT)
    headers.update(given)
    return headers


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def proxy_for(url: httpx.URL) -> str | None:
    """Return the URL of the proxy through which to reach this URL; None to connect directly."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or is_loopback(url.host):
        return None
    if any(_exempts(entry, url) for entry in re.findall(r"[^,;\s]+", proxies.get("no", ""))):
        return None
    if not getproxies_environment() and proxy_bypass(url.host):  # macOS or Windows settings
        return None
    proxy = re.sub(r"^socks://", "socks5://", proxy.strip())  # as GNOME writes it
    return proxy if "://" in proxy else f"http://{proxy}"


def _exempts(entry: str, url: httpx.URL) -> bool:
    """Whether an entry of NO_PROXY covers the URL: `*`, a domain, an address or a range."""
    name = entry.lower().rpartition("://")[2].rstrip("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", name):
        if int(with_port[2]) != (url.port or _USUAL_PORTS.get(url.scheme)):
            return False
        name = with_port[1]
    with suppress(ValueError):
        addresses = ipaddress.ip_network(re.sub(r"[][]", "", name), strict=False)
        return ipaddress.ip_address(url.host) in addresses
    return name == "*" or f".{url.host.rstrip('.')}".endswith(f".{name.strip('*.')}")


def _certificates() -> ssl.SSLContext:
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()  # which reads those variables
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _open_pool(kind: Callable[..., T], url: httpx.URL) -> T:
    try:
        # Plain HTTP has no certificate to check, so it need not load any.
        return kind(proxy=proxy_for(url), verify=url.scheme != "http" and _certificates())
    except OSError:
        raise SetupError("SSL_CERT_FILE names no file of certificates") from None
    except (ValueError, httpx.InvalidURL):  # its text may quote the proxy's password
        names = f"{url.scheme.upper()}_PROXY or ALL_PROXY"
        raise SetupError(f"{names} is not an http, https or socks5 URL") from None


class _ProxyTransport(httpx.BaseTransport):
    """Keeps a connection pool for each scheme and proxy, since a redirect can change either."""

    def __init__(self) -> None:
        self._pools: dict[tuple[str, str | None], httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        route = request.url.scheme, proxy_for(request.url)
        if route not in self._pools:
            self._pools[route] = _open_pool(httpx.HTTPTransport, request.url)
        return self._pools[route].handle_request(request)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
