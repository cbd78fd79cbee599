"""An orchestrator on the reference client and server, with one thing changed."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx

from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.listening import bind, listening
from a2a_interop._kit.script import Script
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CARD_PATH, CURRENT, Binding, Dialect, Operation

VARIABLE = "SPECIALIST_URL"
Call = Callable[..., Awaitable[Outcome]]
"""Sends a text downstream. Keywords are the message's fields."""
Orchestrate = Callable[[Task, str, Call], Awaitable[None]]


@dataclass(frozen=True)
class AlteredOrchestrator:
    """It is started as a user's server is, and reads its downstream agent's card only then."""

    orchestrate: Orchestrate
    version: str = CURRENT
    operation: Operation = Operation.SEND
    timeout: float = 20
    """For the downstream call."""
    app: Ingress | None = None
    entry: Mapping[str, Any] = field(default_factory=dict)
    """Further keys of its `[[servers]]` table."""

    @asynccontextmanager
    async def serving(self, environment: Mapping[str, str]) -> AsyncIterator[int]:
        """Gives its port."""
        async with httpx.AsyncClient(verify=False, trust_env=False) as http:
            card = (await http.get(environment[VARIABLE] + CARD_PATH)).json()
            dialect = Dialect(Binding.JSONRPC, self.version)
            url = next(each.url for each in interfaces_of(card) if each.dialect == dialect)
            client = ReferenceClient(http, url, dialect, timeout=self.timeout)

            def call(text: str, **fields: str) -> Awaitable[Outcome]:
                message = user_message([{"text": text}], **fields)
                return client.call(self.operation, {"message": message})

            alterations = Alterations(lambda task, prompt: self.orchestrate(task, prompt, call))
            own_card = build_card(environment["PUBLIC_URL"], [Dialect(Binding.JSONRPC)])
            agent = alterations.agent(own_card, Script("secret"))
            app = ReferenceApp(agent)
            try:
                with bind() as socket:
                    async with listening(self.app(app) if self.app else app, socket):
                        yield socket.getsockname()[1]
            finally:
                await agent.close()
