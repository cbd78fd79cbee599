"""Receives the push notifications that an agent sends us."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from a2a_interop._config import Target, is_local
from a2a_interop._core import Blocked
from a2a_interop._errors import HarnessError
from a2a_interop._kit.listening import LOOPBACK, bind, listening
from a2a_interop._once import Once
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.reply import settles

_BYTES_A_WEBHOOK = 8 * 2**20
_NOTIFICATIONS_A_WEBHOOK = 10_000
_CONNECTIONS = 200
_PROBE_SECONDS = 5


@dataclass
class Webhook:
    """One address, for one push config."""

    url: str
    deliveries: list[Exchange] = field(default_factory=list)
    heard_the_end: asyncio.Event = field(default_factory=asyncio.Event)
    is_full: bool = False
    """It was sent more than we read, so the last notification may be missing."""
    status: int = 200
    """What it answers."""
    _size: int = 0

    async def take(self, request: Request) -> int:
        """Gives the status to answer with."""
        body = bytearray()
        async for piece in request.stream():
            self._size += len(piece)
            if self._size > _BYTES_A_WEBHOOK or len(self.deliveries) >= _NOTIFICATIONS_A_WEBHOOK:
                self.is_full = True
                return 413
            body += piece
        headers = httpx.Headers(request.scope["headers"])
        self.deliveries.append(
            Exchange(request.method, self.url, headers, bytes(body), self.status)
        )
        if settles(object_in(bytes(body)), is_first=False):
            self.heard_the_end.set()
        return self.status


class Receiver:
    """An ASGI app. It reads a request only at a path that it gave out."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._webhooks: dict[str, Webhook] = {}

    def new_webhook(self, base_url: str) -> Webhook:
        name = secrets.token_hex(16)
        self._webhooks[name] = Webhook(f"{base_url.rstrip('/')}/{name}")
        return self._webhooks[name]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A tunnel or a proxy may keep its own prefix, or strip it.
        webhook = self._webhooks.get(scope["path"].rstrip("/").rpartition("/")[2])
        with suppress(ClientDisconnect):
            status = await webhook.take(Request(scope, receive)) if webhook else 404
            headers = {} if status == 200 else {"Connection": "close"}
            await JSONResponse({}, status, headers)(scope, receive, send)


@asynccontextmanager
async def receiving(host: str = LOOPBACK, port: int = 0) -> AsyncIterator[Receiver]:
    try:
        socket = bind(port, host)
    except OSError as error:
        problem = f"cannot listen for notifications at {host}:{port} ({error.strerror})"
        raise HarnessError(f"{problem}; pass another --webhook-listen") from None
    receiver = Receiver(socket.getsockname()[1])
    async with listening(receiver, socket, limit_concurrency=_CONNECTIONS):
        yield receiver


class Webhooks:
    """Those of one agent, at an address that it can reach."""

    def __init__(
        self,
        target: Target,
        receiver_at: Callable[[str, int], Awaitable[Receiver]],
        expose: Callable[[int], Awaitable[str]] | None = None,
    ) -> None:
        """`expose` gives the host at which a server in a container reaches a port of ours."""
        self._target, self._receiver_at, self._expose = target, receiver_at, expose
        self._once = Once()
        self._given_out: list[Webhook] = []

    async def new(self) -> Webhook:
        receiver, base_url = await self._once(self._open, self._open)
        self._given_out.append(webhook := receiver.new_webhook(base_url))
        return webhook

    async def _open(self) -> tuple[Receiver, str]:
        target = self._target
        if not (target.webhook_url or is_local(httpx.URL(target.url).host)):
            raise Blocked(
                "a remote agent cannot reach our webhook; "
                "pass --webhook-url with a public address that leads to this machine"
            )
        receiver = await self._receiver_at(*target.webhook_address)
        host = await self._expose(receiver.port) if self._expose else LOOPBACK
        return receiver, target.webhook_url or f"http://{host}:{receiver.port}"

    async def is_in_reach(self) -> bool:
        """Whether silence is the agent's doing. It may be in a container, or shun loopback."""
        if any(each.deliveries for each in self._given_out):
            return True
        return bool(self._target.webhook_url) and await self._once(self._probe, self._probe)

    async def _probe(self) -> bool:
        """Does the address that the user gave lead here?"""
        webhook = await self.new()
        with suppress(httpx.HTTPError):
            # We send nothing secret and read no response, so a private authority does no harm.
            async with (
                httpx.AsyncClient(verify=False, trust_env=False) as http,
                http.stream("POST", webhook.url, json={}, timeout=_PROBE_SECONDS),
            ):
                pass
        return bool(webhook.deliveries)
