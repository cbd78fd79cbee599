"""Passes requests on to a server, and streams its responses back unbuffered."""

import asyncio
from collections.abc import Iterable

import httpx
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from a2a_interop._gateway.listener import raw_target

UNREACHED = "the gateway could not reach the server"
# Without Accept-Encoding nothing is compressed, so the record is readable.
_OF_ONE_HOP = {
    *(b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"http2-settings"),
    *(b"expect", b"te", b"accept-encoding"),
}


def end_to_end(headers: Iterable[tuple[bytes, bytes]], *others: bytes) -> list[tuple[bytes, bytes]]:
    """`others` are left out too."""
    named = ((name.lower(), value) for name, value in headers)
    return [each for each in named if each[0] not in _OF_ONE_HOP and each[0] not in others]


class Forwarder:
    def __init__(self, origin: str, unix_socket: str | None = None) -> None:
        self._origin = httpx.URL(origin)
        # Servers speak plain HTTP, and some close a connection that is idle for five seconds.
        limits = httpx.Limits(max_keepalive_connections=4, keepalive_expiry=2)
        self._transport = httpx.AsyncHTTPTransport(verify=False, limits=limits, uds=unix_socket)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = httpx.Request(
            scope["method"],
            self._origin.copy_with(raw_path=raw_target(scope)),
            headers=end_to_end(scope["headers"]),
            content=await Request(scope, receive).body(),
        )
        relaying = asyncio.create_task(self._relay(request, scope, receive, send))
        client_left = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([relaying, client_left], return_when=asyncio.FIRST_COMPLETED)
        finally:
            client_left.cancel()
            relaying.cancel()
            await asyncio.wait([relaying])
        if not relaying.cancelled():
            relaying.result()

    async def _relay(
        self, request: httpx.Request, scope: Scope, receive: Receive, send: Send
    ) -> None:
        try:
            response = await self._transport.handle_async_request(request)
        except httpx.TransportError as error:
            refusal = PlainTextResponse(f"{UNREACHED}: {error!r}", 502)
            await refusal(scope, receive, send)
            return
        try:
            headers = end_to_end(response.headers.raw)
            status = response.status_code
            await send({"type": "http.response.start", "status": status, "headers": headers})
            async for data in response.aiter_raw():
                await send({"type": "http.response.body", "body": data, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            await response.aclose()

    async def aclose(self) -> None:
        await self._transport.aclose()
