"""The reference server with one thing changed, for the checks of any agent.

Each hook works at one depth, from the card to the raw HTTP exchange.
"""

import json
import random
import secrets
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from starlette.types import ASGIApp

from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.edits import Edit
from a2a_interop._gateway.ingress import with_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.listening import LOOPBACK, bind, listening, origin_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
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
    replicas: int = 1
    """Each has its own tasks. gRPC reaches the first."""
    balance: Callable[[Sequence[ASGIApp]], ASGIApp] = random.choice

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives the origin."""
        async with AsyncExitStack() as stack:
            listener = stack.enter_context(bind())
            origin = origin_of(listener)
            card: Json = {}
            agents = [self.alterations.agent(card, Script("secret")) for _ in range(self.replicas)]
            for agent in agents:
                stack.push_async_callback(agent.close)
            grpc_address = ""
            if any(dialect.binding is Binding.GRPC for dialect in self.dialects):
                from a2a_interop._reference.server.grpc_service import serving_grpc

                port = await stack.enter_async_context(serving_grpc(agents[0], LOOPBACK))
                grpc_address = f"{LOOPBACK}:{port}"
            built = build_card(f"{origin}/", self.dialects, grpc_address, **self.capabilities)
            card.update(json.loads(json.dumps(built)))
            if self.card:
                self.card(card)
            apps = list(map(ReferenceApp, agents))
            app = with_body(lambda *_: self.balance(apps))(apps[0]) if apps[1:] else apps[0]
            await stack.enter_async_context(listening(self.app(app) if self.app else app, listener))
            yield origin

    @asynccontextmanager
    async def as_target(self) -> AsyncIterator[Json]:
        async with self.serving() as origin:
            url = self.target.get("url", "{origin}").format(origin=origin)
            with tempfile.TemporaryDirectory() as folder:
                yield with_secrets_filed({**self.target, "url": url}, Path(folder))
