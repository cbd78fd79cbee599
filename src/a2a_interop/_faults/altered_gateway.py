"""An altered server behind a gateway of its own, each on its own socket, for --direct."""

import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_server import AlteredServer, with_secrets_filed
from a2a_interop._faults.responses import Buffered, rewriting
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._gateway.listener import Ingress, behind
from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, Dialect


def for_the_card(ingress: Ingress) -> Ingress:
    """Other responses pass as they come, which `rewriting` would not let them."""

    async def choose(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        await (ingress(app) if scope["path"].endswith(CARD_PATH) else app)(scope, receive, send)

    return as_ingress(choose)


@dataclass(frozen=True)
class AlteredGateway:
    server: AlteredServer = field(default_factory=AlteredServer)
    ingress: Sequence[Ingress] = ()
    """What the gateway does. The first is the nearest to the caller."""
    card: Literal["public", "rewritten", "own"] = "public"
    """The agent names the gateway, or names itself and is rewritten, or names itself and is not."""
    prefix: str = ""
    """The path of the public address. An ingress must strip it."""
    target: Mapping[str, Any] = field(default_factory=dict)
    direct: Mapping[str, Any] = field(default_factory=dict)
    """Keys of a2a-interop.toml, for the target and for its direct address."""

    @property
    def dialects(self) -> Sequence[Dialect]:
        return self.server.dialects

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[tuple[str, str]]:
        """Gives the public address and the direct one."""
        async with AsyncExitStack() as stack:
            listener = stack.enter_context(bind())
            public = origin_of(listener) + self.prefix

            def name_the_gateway(card: Json) -> None:
                named = {each.url for each in interfaces_of(card) if each.url.startswith("http")}
                for entry in (card, *card.get("supportedInterfaces", ())):
                    if self.card == "public" and entry.get("url") in named:
                        entry["url"] = f"{public}/"
                if self.server.card:
                    self.server.card(card)

            server = replace(self.server, card=name_the_gateway)
            origin = await stack.enter_async_context(server.serving())

            def rewrite(buffered: Buffered) -> None:
                buffered.body = buffered.body.replace(origin.encode(), public.encode())

            forwarder = Forwarder(origin)
            stack.push_async_callback(forwarder.aclose)
            own = [for_the_card(rewriting(rewrite))] * (self.card == "rewritten")
            app = behind([*self.ingress, *own], forwarder)
            await stack.enter_async_context(listening(app, listener))
            yield public, origin

    @asynccontextmanager
    async def as_target(self) -> AsyncIterator[Json]:
        async with self.serving() as (public, origin):
            keys = {"url": public, "direct": {"url": origin, **self.direct}, **self.target}
            with tempfile.TemporaryDirectory() as folder:
                yield with_secrets_filed(keys, Path(folder))
