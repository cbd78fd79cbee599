"""The reference server with one thing changed, for the checks of any agent.

    agent_proof("no skills", {"card/shape": "skills"}, card=lambda card: card.pop("skills"))

Each hook works at one depth, from the card to the raw HTTP exchange.
"""

import json
import secrets
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
from starlette.requests import Request as HttpRequest
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._faults.altered_agent import Alterations, Edit, says
from a2a_interop._faults.proof import Proof
from a2a_interop._gateway.ingress import with_body
from a2a_interop._gateway.listener import Ingress, replaying
from a2a_interop._kit.listening import LOOPBACK, bind, listening, origin_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._wire.exchange import EVENT_STREAM
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import LEGACY, Binding, Dialect


@dataclass(frozen=True)
class FiledSecret:
    """A secret in a target, which is in a file while the agent is served."""

    text: str
    place: Mapping[str, str] = field(default_factory=dict)


def with_secrets_filed(value: Any, directory: Path) -> Any:
    if isinstance(value, FiledSecret):
        file = directory / secrets.token_hex(4)
        file.write_text(value.text)
        return {"file": file, **value.place}
    if isinstance(value, dict):
        return {key: with_secrets_filed(item, directory) for key, item in value.items()}
    return value


JSONRPC = Dialect(Binding.JSONRPC)
REST = Dialect(Binding.REST)
GRPC = Dialect(Binding.GRPC)
JSONRPC_0_3 = Dialect(Binding.JSONRPC, LEGACY)
EVERY_DIALECT = [JSONRPC, REST, GRPC, *(Dialect(binding, LEGACY) for binding in Binding)]
PUSH = {"pushNotifications": True}
NOT_FOUND = PlainTextResponse("Not Found", 404)


@dataclass(frozen=True)
class AlteredServer:
    dialects: Sequence[Dialect] = (JSONRPC,)
    capabilities: Mapping[str, bool] = field(default_factory=dict)
    card: Edit | None = None
    """Edits the card in place, before the agent is built on it."""
    alterations: Alterations = field(default_factory=Alterations)
    app: Ingress | None = None
    """Wraps the HTTP bindings; see `rewriting`."""
    target: Mapping[str, Any] = field(default_factory=dict)
    """Keys of a2a-interop.toml. `url` may hold `{origin}`."""

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives the origin."""
        async with AsyncExitStack() as stack:
            listener = stack.enter_context(bind())
            origin = origin_of(listener)
            agent, grpc_address = self.alterations.agent({}, Script("secret")), ""
            stack.push_async_callback(agent.close)
            if any(dialect.binding is Binding.GRPC for dialect in self.dialects):
                from a2a_interop._reference.server.grpc_service import serving_grpc

                port = await stack.enter_async_context(serving_grpc(agent, LOOPBACK))
                grpc_address = f"{LOOPBACK}:{port}"
            card = build_card(f"{origin}/", self.dialects, grpc_address, **self.capabilities)
            agent.card.update(json.loads(json.dumps(card)))
            if self.card:
                self.card(agent.card)
            app: ASGIApp = ReferenceApp(agent)
            await stack.enter_async_context(listening(self.app(app) if self.app else app, listener))
            yield origin

    @asynccontextmanager
    async def as_target(self) -> AsyncIterator[Json]:
        async with self.serving() as origin:
            url = self.target.get("url", "{origin}").format(origin=origin)
            with tempfile.TemporaryDirectory() as folder:
                yield with_secrets_filed({**self.target, "url": url}, Path(folder))


def agent_proof(name: str, fails: Mapping[str, str] = {}, **options: Any) -> Proof:
    """`options` are fields of `Alterations` or `AlteredServer`. Without `fails`, it is legal."""
    options.setdefault("work", says("I look up ", "reference codes."))
    return Proof(name, AlteredServer(alterations=Alterations.taken_from(options), **options), fails)


@dataclass
class Buffered:
    """A request, and the whole of the response that the reference server gave to it."""

    request: HttpRequest
    request_body: bytes
    status: int = 0
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytes = b""

    @property
    def is_card(self) -> bool:
        return self.request.url.path.startswith("/.well-known/")

    def edit_documents(self, edit: Edit) -> None:
        """Edit in place the JSON body, or each event of a stream."""

        def edited(text: bytes) -> bytes:
            edit(document := json.loads(text))
            return json.dumps(document).encode()

        if self.body.startswith(b"data: "):
            events = self.body.removeprefix(b"data: ").split(b"\n\ndata: ")
            self.body = b"".join(b"data: %s\n\n" % edited(event) for event in events)
        elif self.body:
            self.body = edited(self.body)


def rewriting(edit: Callable[[Buffered], object]) -> Ingress:
    """An `app` hook that lets `edit` change each response in place. It buffers streams."""

    def wrap(inner: ASGIApp) -> ASGIApp:
        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            request = HttpRequest(scope, receive)
            buffered = Buffered(request, await request.body())

            async def collect(message: Message) -> None:
                if message["type"] == "http.response.start":
                    buffered.status = message["status"]
                    buffered.headers = httpx.Headers(message["headers"])
                buffered.body += message.get("body", b"")

            await inner(scope, replaying(buffered.request_body, receive), collect)
            edit(buffered)
            buffered.headers.pop("content-length", None)
            await Response(buffered.body, buffered.status, buffered.headers)(scope, receive, send)

        return app

    return wrap


def editing_card(edit: Edit) -> Ingress:
    """The card that callers get differs from the one that the server goes by."""
    return rewriting(lambda buffered: buffered.edit_documents(edit) if buffered.is_card else None)


def editing_replies(edit: Edit) -> Ingress:
    """Edits each body and each event but the card, as its binding spells it."""
    return rewriting(lambda buffered: None if buffered.is_card else buffered.edit_documents(edit))


def editing_streams(edit: Callable[[bytes], bytes]) -> Ingress:
    def edit_body(buffered: Buffered) -> None:
        if buffered.headers["content-type"].startswith(EVENT_STREAM):
            buffered.body = edit(buffered.body)

    return rewriting(edit_body)


def routed(routes: Mapping[str, str | ASGIApp]) -> Ingress:
    """Each path is answered by its app, or as the server answers the path given for it."""

    def rule(request: HttpRequest, body: bytes) -> ASGIApp | None:
        route = routes.get(request.scope["path"])
        if not isinstance(route, str):
            return route
        request.scope["path"] = route
        return None

    return with_body(rule)
