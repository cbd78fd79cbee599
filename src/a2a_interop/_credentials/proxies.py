"""The proxy, if any, that the usual variables name for an origin."""

import os
import ssl
from collections.abc import Mapping
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from a2a_interop._credentials.origins import Origin
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._text import quote


class Proxy(NamedTuple):
    url: str
    source: str
    """What messages call it. The URL may hold a password."""


def proxy_for(origin: Origin) -> Proxy | None:
    """Raises UsageError only for a setting that applies to `origin`."""
    proxies = getproxies()
    scheme = next((each for each in (origin.scheme, "all") if proxies.get(each)), None)
    if scheme is None or origin.is_loopback:
        return None
    if proxy_bypass(origin.host) or proxy_bypass(f"{origin.host}:{origin.port}"):
        return None
    variables = (f"{scheme}_proxy", f"{scheme.upper()}_PROXY")
    source = next((name for name in variables if name in os.environ), "the system's settings")
    url = proxies[scheme].strip()
    proxy = Proxy(url if "://" in url else f"http://{url}", source)
    if not _is_usable(proxy.url):
        raise UsageError(
            f"the proxy in {source} cannot be used; write it like http://HOST:PORT or "
            f"socks5://HOST:PORT, or add {origin.host} to NO_PROXY"
        )
    return proxy


def _is_usable(url: str) -> bool:
    try:
        address = httpx.Proxy(url).url
        return bool(address.host) and "%" not in address.host and 0 <= (address.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        return False


class Routes(httpx.AsyncBaseTransport):
    """Reaches each origin through its proxy, or else directly."""

    def __init__(self, proxies: Mapping[Origin, Proxy | None], verify: ssl.SSLContext) -> None:
        self._transports: dict[Origin | None, httpx.AsyncHTTPTransport] = {
            origin: _Proxied(proxy, verify) if proxy else httpx.AsyncHTTPTransport(verify=verify)
            for origin, proxy in proxies.items()
        }

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self._transports[Origin.of(request.url)].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


class _Proxied(httpx.AsyncHTTPTransport):
    """What goes wrong with the user's own proxy is no finding about the agent."""

    def __init__(self, proxy: Proxy, verify: ssl.SSLContext) -> None:
        super().__init__(verify=verify, proxy=proxy.url)
        self._source = proxy.source

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        from socksio import SOCKSError

        try:
            return await super().handle_async_request(request)
        except (httpx.ProxyError, SOCKSError) as error:
            problem = f"did not connect us to {request.url.host}: {quote(error)}"
        except httpx.ConnectError as error:
            if not _is_before_tls(error):
                raise
            problem = f"cannot be reached: {quote(error)}"
        raise HarnessError(f"the proxy in {self._source} {problem}")


def _is_before_tls(error: httpx.ConnectError) -> bool:
    """The TCP connection is to the proxy, and the handshake through it is with the agent."""
    causes = error.__cause__.args if error.__cause__ else ()
    return any(isinstance(each, OSError) and not isinstance(each, ssl.SSLError) for each in causes)
