"""Builds every HTTP client, so that all of them follow the same proxies and certificates.

Certificates are the system's, unless SSL_CERT_FILE or SSL_CERT_DIR names others. The proxy is
chosen for each request, as httpx would parse every variable first and fail on one that is unused.
"""

import ipaddress
import os
import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar
from urllib.request import getproxies, getproxies_environment, proxy_bypass

import httpx
import truststore

from council.model.hosts import is_loopback
from council.version import VERSION

T = TypeVar("T")
_USER_AGENT = {"User-Agent": f"git-council/{VERSION}"}
_USUAL_PORTS = {"http": 80, "https": 443}


class SetupError(httpx.TransportError):
    """A proxy or certificate variable cannot be used, so trying again is of no use."""


def client(headers: dict[str, str] | None = None, **options: Any) -> httpx.Client:
    return httpx.Client(transport=_ProxyTransport(), headers=_headers(headers), **options)


def async_client(headers: dict[str, str] | None = None, **options: Any) -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=_AsyncProxyTransport(), headers=_headers(headers), **options)


def settings_for(url: str) -> dict[str, Any]:
    """The same proxy and certificates, for a library that needs a client of its own kind."""
    return {"proxy": proxy_for(httpx.URL(url)), "verify": _certificates(), "trust_env": False}


def _headers(given: dict[str, str] | None) -> httpx.Headers:
    headers = httpx.Headers(_USER_AGENT)
    headers.update(given)
    return headers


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


class _Routes(Generic[T]):
    """The connection pools of one client: one for each scheme and proxy that it has used."""

    def __init__(self, open_pool: Callable[..., T]) -> None:
        self._open_pool = open_pool
        self.pools: dict[tuple[str, str | None], T] = {}

    def pool_for(self, url: httpx.URL) -> T:
        scheme, proxy = route = url.scheme, proxy_for(url)
        if route not in self.pools:
            try:
                # Plain HTTP has no certificate to check, so it need not load any.
                verify = scheme != "http" and _certificates()
                self.pools[route] = self._open_pool(proxy=proxy, verify=verify)
            except OSError:
                raise SetupError("SSL_CERT_FILE names no file of certificates") from None
            except (ValueError, httpx.InvalidURL):  # its text may quote the proxy's password
                names = f"{scheme.upper()}_PROXY or ALL_PROXY"
                raise SetupError(f"{names} is not an http, https or socks5 URL") from None
        return self.pools[route]


class _ProxyTransport(httpx.BaseTransport):
    def __init__(self) -> None:
        self._routes = _Routes(httpx.HTTPTransport)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self._routes.pool_for(request.url).handle_request(request)

    def close(self) -> None:
        for pool in self._routes.pools.values():
            pool.close()


class _AsyncProxyTransport(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._routes = _Routes(httpx.AsyncHTTPTransport)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self._routes.pool_for(request.url).handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._routes.pools.values():
            await pool.aclose()
