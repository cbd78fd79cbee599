"""One address of the gateway, which records each exchange as the client saw it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import reduce
from pathlib import Path

import httpx
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._waiting import now
from a2a_interop._wire.exchange import Chunk, Exchange, Fault

Ingress = Callable[[ASGIApp], ASGIApp]
_CLOSING_SECONDS = 1


class Listener:
    """An ASGI app that passes each request to `upstream`, through the ingress being watched."""

    def __init__(self, origin: str, port: int) -> None:
        self.origin = origin
        self.port = port
        self.upstream: ASGIApp = PlainTextResponse("no server yet", 503)
        self._ingress: tuple[Ingress, ...] = ()
        self._exchanges: list[Exchange] = []
        self._open: set[asyncio.Future[None]] = set()

    @asynccontextmanager
    async def watch(self, *ingress: Ingress) -> AsyncIterator[list[Exchange]]:
        """Collects the block's exchanges. The first ingress is the nearest to the client."""
        self._ingress, self._exchanges = ingress, []
        try:
            yield self._exchanges
            # A client may have its answer before the stream that carried it has closed.
            if self._open:
                await asyncio.wait(self._open, timeout=_CLOSING_SECONDS)
        finally:
            self._ingress, self._exchanges = (), []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        started = now()
        target = httpx.URL(self.origin).copy_with(raw_path=raw_target(scope))
        exchange = Exchange(
            request.method, str(target), httpx.Headers(scope["headers"]), await request.body()
        )
        self._exchanges.append(exchange)

        async def record(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                exchange.response_headers = httpx.Headers(message.get("headers"))
            elif body := message.get("body"):
                exchange.chunks.append(Chunk(now() - started, body))
            await send(message)

        app = behind(self._ingress, self.upstream)
        self._open.add(closed := asyncio.get_running_loop().create_future())
        try:
            await app(scope, replaying(exchange.request_body, receive), record)
        except Exception as error:
            exchange.fault = Fault("transport", f"the response was cut short: {error!r}")
            raise
        finally:
            exchange.seconds = now() - started
            self._open.discard(closed)
            closed.set_result(None)


def behind(ingress: Sequence[Ingress], app: ASGIApp) -> ASGIApp:
    return reduce(lambda inner, wrap: wrap(inner), reversed(ingress), app)


def replaying(body: bytes, receive: Receive) -> Receive:
    """Lets an inner app read a request's body that was already read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def raw_target(scope: Scope) -> bytes:
    path: bytes = scope["raw_path"]
    return path + b"?" + scope["query_string"] if scope["query_string"] else path


@asynccontextmanager
async def open_listener(certificate: Path | None = None) -> AsyncIterator[Listener]:
    """With `certificate`, a PEM file that holds its key too, the listener speaks TLS."""
    socket = bind()
    origin = origin_of(socket, "https" if certificate else "http")
    listener = Listener(origin, socket.getsockname()[1])
    options = {"date_header": False, "server_header": False, "ssl_certfile": certificate}
    async with listening(listener, socket, **options):
        yield listener
