"""Builds every HTTP client, so that all of them follow the same proxies and certificates.

Certificates are the system's, unless SSL_CERT_FILE or SSL_CERT_DIR names others. The proxy is
chosen for each request, as httpx2 would parse every variable first and fail on one that is unused.
"""

import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar
from urllib.request import getproxies, getproxies_environment, proxy_bypass

import httpx2

from council.model.hosts import is_loopback
from council.version import VERSION

T = TypeVar("T")
_USER_AGENT = {"User-Agent": f"git-council/{VERSION}"}
_USUAL_PORTS = {"http": 80, "https": 443}


class SetupError(httpx2.TransportError):
    """A proxy or certificate variable cannot be used, so trying again is of no use."""


def client(headers: dict[str, str] | None = None, **options: Any) -> httpx2.Client:
    return httpx2.Client(transport=_Transport(), headers=_headers(headers), **options)


def async_client(headers: dict[str, str] | None = None, **options: Any) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=_AsyncTransport(), headers=_headers(headers), **options)


def _headers(given: dict[str, str] | None) -> httpx2.Headers:
    headers = httpx2.Headers(_USER_AGENT)
    headers.update(given)
    return headers


def proxy_for(url: httpx2.URL) -> str | None:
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


def _exempts(entry: str, url: httpx2.URL) -> bool:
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


class _Routes(Generic[T]):
    """The connection pools of one client: one for each scheme and proxy that it has used."""

    def __init__(self, open_pool: Callable[..., T]) -> None:
        self._open_pool = open_pool
        self.pools: dict[tuple[str, str | None], T] = {}

    def pool_for(self, url: httpx2.URL) -> T:
        scheme, proxy = route = url.scheme, proxy_for(url)
        if route not in self.pools:
            try:
                # Plain HTTP has no certificate to check, so it need not load any.
                self.pools[route] = self._open_pool(proxy=proxy, verify=scheme != "http")
            except OSError:
                raise SetupError("SSL_CERT_FILE names no file of certificates") from None
            except (ValueError, httpx2.InvalidURL):  # its text may quote the proxy's password
                names = f"{scheme.upper()}_PROXY or ALL_PROXY"
                raise SetupError(f"{names} is not an http, https or socks5 URL") from None
        return self.pools[route]


class _Transport(httpx2.BaseTransport):
    def __init__(self) -> None:
        self._routes = _Routes(httpx2.HTTPTransport)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return self._routes.pool_for(request.url).handle_request(request)

    def close(self) -> None:
        for pool in self._routes.pools.values():
            pool.close()


class _AsyncTransport(httpx2.AsyncBaseTransport):
    def __init__(self) -> None:
        self._routes = _Routes(httpx2.AsyncHTTPTransport)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await self._routes.pool_for(request.url).handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._routes.pools.values():
            await pool.aclose()
