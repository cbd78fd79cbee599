"""The way to an origin: directly, or through the proxy that the usual variables name."""

import asyncio
import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from a2a_interop._credentials.origins import Origin
from a2a_interop._credentials.trust import CertificateRefused, Trust, reason_in
from a2a_interop._errors import HarnessError, UsageError, errors_behind
from a2a_interop._text import quote

# uvicorn closes a connection after five idle seconds, which is httpx's own limit too. A request
# sent in that moment would be lost, and counted against the agent.
_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=2)


class Proxy(NamedTuple):
    url: str
    source: str
    """What messages call it. The URL may hold a password."""


def proxy_for(origin: Origin) -> Proxy | None:
    """Raises UsageError only for a setting that applies to `origin`."""
    proxies = getproxies()
    scheme = next((each for each in (origin.scheme, "all") if proxies.get(each)), None)
    if scheme is None or origin.is_this_machine:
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


class _ProxyRefused(CertificateRefused):
    """The certificate is that of the user's own proxy."""


async def refused_certificate(
    error: BaseException, trust: Trust, url: object = None
) -> CertificateRefused | None:
    """None if `error` is about anything else. By default `url` is that of the error's request."""
    if (reason := reason_in(error)) is None:
        return None
    for cause in errors_behind(error):
        # httpx raises if it has not set the request.
        with suppress(AttributeError, RuntimeError):
            url = url or cause.request.url  # type: ignore[attr-defined]
    if (origin := Origin.of(str(url))) is None:
        return None
    proxy = proxy_for(origin)
    if proxy and (refusal := await _refused_certificate_of(proxy)):
        problem = f"the proxy in {proxy.source} cannot be used, since {refusal.problem}"
        return _ProxyRefused(problem, refusal.fix)
    return await trust.explain(reason, origin, proxy and proxy.url)


async def _refused_certificate_of(proxy: Proxy) -> CertificateRefused | None:
    """An https proxy has a certificate of its own, and an error does not say whose it is about."""
    import httpcore

    origin = Origin.of(proxy.url)
    if origin is None or origin.scheme != "https":
        return None
    try:
        context = httpcore.default_ssl_context()
        _, writer = await asyncio.open_connection(origin.host, origin.port, ssl=context)
        writer.transport.abort()
    except OSError as error:
        if reason := reason_in(error):
            return await Trust.in_variable("SSL_CERT_FILE").explain(reason, origin, None)
    return None


class Routes(httpx.AsyncBaseTransport):
    """Reaches each origin through its proxy, or else directly."""

    def __init__(
        self, proxies: Mapping[Origin, Proxy | None], verify: ssl.SSLContext, trust: Trust
    ) -> None:
        self._trust = trust
        self._transports: dict[Origin | None, httpx.AsyncHTTPTransport] = {
            origin: _Proxied(proxy, verify)
            if proxy
            else httpx.AsyncHTTPTransport(verify=verify, limits=_LIMITS)
            for origin, proxy in proxies.items()
        }

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await self._transports[Origin.of(request.url)].handle_async_request(request)
        except httpx.ConnectError as error:
            refusal = await refused_certificate(error, self._trust, request.url)
            if isinstance(refusal, _ProxyRefused):
                raise HarnessError(str(refusal)) from None
            if refusal:
                raise refusal from error
            raise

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
