"""Carries a client stack's requests to a deployed agent, and records them.

The stack asks leave for each request, as the driver protocol's `authorize_url` says, and is told
to send it here instead. So no stack holds a secret or reaches an origin that the user did not
name, and the limits on a response hold.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from a2a_interop._credentials.access import Access
from a2a_interop._credentials.origins import OriginRefused
from a2a_interop._errors import HarnessError
from a2a_interop._gateway.forwarding import end_to_end
from a2a_interop._peers.discovery import redirect_of, under_the_cards_name
from a2a_interop._reference.http import Watcher, perform
from a2a_interop._wire.exchange import Exchange


def _carried(headers: list[tuple[bytes, bytes]]) -> httpx.Headers:
    """The address changes on the way, and a body is inflated."""
    return httpx.Headers(end_to_end(headers, b"host", b"content-length", b"content-encoding"))


class CredentialProxy:
    """An ASGI app, to be served at `origin` for the length of one call."""

    def __init__(
        self, access: Access, origin: str, timeout: float, route: Callable[[str], str] = str
    ) -> None:
        self._access, self._route = access, route
        self._origin = origin
        self._timeout = timeout
        self._authorize_path = f"/{secrets.token_hex(16)}"
        self._tickets: dict[str, str] = {}
        self._fetches: list[asyncio.Task[None]] = []
        self.authorize_url = origin + self._authorize_path
        self.exchanges: list[Exchange] = []
        self.error: HarnessError | None = None
        """Set if a token could not be renewed, which is no fault of the client or the agent."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, response = Request(scope, receive), Response(status_code=404)
        if scope["path"] == self._authorize_path:
            response = self._issue_ticket(self._route((await request.json())["url"]))
        elif url := self._tickets.pop(scope["path"], None):
            await self._carry(request, url, send)
            return
        await response(scope, receive, send)

    def _issue_ticket(self, url: str) -> Response:
        # A caller's own program would reach localhost, and so does `check`, at the user's address.
        if not self._access.allows(url):
            url = under_the_cards_name(url, self._access.url) or url
        if not self._access.allows(url):
            return JSONResponse({"refused": str(OriginRefused(url))})
        ticket = f"/{secrets.token_hex(16)}"
        self._tickets[ticket] = url
        return JSONResponse({"url": self._origin + ticket, "headers": {}})

    async def _carry(self, request: Request, url: str, send: Send) -> None:
        """Each piece of the body is passed on as it arrives."""
        http, headers = self._access.http, _carried(request.headers.raw)
        onward = http.build_request(
            request.method, url, headers=headers, content=await request.body()
        )
        pieces: asyncio.Queue[bytes | None] = asyncio.Queue()
        begun: asyncio.Future[Exchange] = asyncio.get_running_loop().create_future()

        def on_data(exchange: Exchange, data: bytes | None) -> None:
            if not begun.done():
                self.exchanges.append(exchange)
                begun.set_result(exchange)
            pieces.put_nowait(data)

        async def fetch() -> None:
            try:
                on_data(await perform(http, onward, self._timeout, Watcher(on_data)), None)
            except HarnessError as error:
                self.error = error
                begun.set_result(Exchange(request.method, url))

        async def body() -> AsyncIterator[bytes]:
            while (data := await pieces.get()) is not None:
                yield data

        self._fetches.append(asyncio.create_task(fetch()))
        exchange = await begun
        response = Response(exchange.fault and exchange.fault.message, 502)
        if exchange.status is not None:
            headers = _carried(exchange.response_headers.raw)
            if location := redirect_of(exchange):
                headers["location"] = str(location)
            response = StreamingResponse(body(), exchange.status)
            response.raw_headers = headers.raw
        await response(request.scope, request.receive, send)

    async def finish(self) -> None:
        """A client may leave before a stream ends. The exchange is recorded whole all the same."""
        await asyncio.gather(*self._fetches)
