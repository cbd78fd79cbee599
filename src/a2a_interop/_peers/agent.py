"""A server as the reference client sees it from outside: its card, and an endpoint an interface."""

import asyncio
from contextlib import AsyncExitStack, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import httpx

from a2a_interop._config import Prompt, Target
from a2a_interop._core import Unsupported
from a2a_interop._credentials.access import Access, open_access
from a2a_interop._credentials.origins import OriginRefused
from a2a_interop._once import Once
from a2a_interop._peers.budget import Budget, Deadline
from a2a_interop._peers.channel import Channel, Request
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.discovery import (
    Discovery,
    card_request,
    discover,
    named_interfaces,
    required_extensions,
    under_the_cards_name,
)
from a2a_interop._peers.downstream import Downstream
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pace import REQUESTS_AT_ONCE
from a2a_interop._peers.platform import Platform
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._peers.webhooks import Webhooks
from a2a_interop._redaction import Redactor
from a2a_interop._reference.client import CannotConnect, ReferenceClient, connect
from a2a_interop._reference.http import perform
from a2a_interop._reference.limits import large_body_turn
from a2a_interop._results import Coverage, DirectAddress, StackInfo
from a2a_interop._stacks.manifest import Feature
from a2a_interop._text import shorten
from a2a_interop._wire.card import Interface
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.protocol import Binding, extensions_header

if TYPE_CHECKING:
    from a2a_interop._peers.direct_agent import DirectAgent

_RUNNING_TASKS_AT_ONCE = REQUESTS_AT_ONCE // 2
"""Each has a stream open, and needs room for a request beside it."""


class Agent:
    def __init__(
        self,
        target: Target,
        platform: Platform,
        redactor: Redactor,
        scripted: Deployment | None = None,
        server: RunningServer | None = None,
    ) -> None:
        """Reads the target's secrets and files, or raises UsageError. Sends nothing."""
        self.target = platform.prepare(target)
        self.platform = platform
        self.redactor = redactor
        self.scripted = scripted
        """Set if it is a server stack, which follows our script."""
        self._lacks = server.variant.lacks if server else {}
        self.conversations = {each.name: each.messages() for each in target.conversations}
        """The parts of each turn."""
        self.downstream: Downstream | None = None
        """Set if it is an orchestrator that we started."""
        self.webhooks: Webhooks
        _ = target.webhook_address
        self.running_tasks = asyncio.Semaphore(_RUNNING_TASKS_AT_ONCE)
        self.scenario_turn = server.scenario_turn if server else nullcontext()
        self.waiting_examples: dict[str, list[Prompt]] | None = None
        """The card's examples that made a task wait, by its state. None until they were sent."""
        self.coverage: list[Coverage] = []
        self.access = open_access(target.url, self.target, redactor)
        self.budget = Budget(target.max_messages)
        self.deadline = Deadline(target.time_allowed)
        self.channel = Channel(target.timeout, self.deadline, platform)
        self.discovery = Discovery(self.access.has_credential)
        self.endpoints: list[Endpoint] = []
        """One for each interface that we may and can call, in the card's order."""
        self.direct: DirectAgent | None = None
        """The same agent at its own address, if this one is a gateway's."""
        self.once = Once()
        self._discovering = Once()
        self._cleanup = AsyncExitStack()

    @property
    def address(self) -> str:
        """What the user gave, without any credential that it held."""
        return self.access.url

    @property
    def card(self) -> Json:
        return self.discovery.card or {}

    @property
    def card_exchange(self) -> Exchange:
        """The request that got the card, made with the credential, after any redirect."""
        return self.discovery.exchanges[-1]

    def require(self, feature: Feature) -> None:
        """A server stack says beforehand what its SDK cannot do."""
        if reason := self._lacks.get(feature):
            raise Unsupported(f"the server lacks {feature}: {reason}")

    async def discover(self) -> Discovery:
        return await self._discovering(None, self._discover)

    async def find_card(self) -> None:
        async def find() -> None:
            large_body_turn.set(self.budget.large_body)
            await self._cleanup.enter_async_context(self.access)
            self.discovery = await discover(self.access, self.send)

        await self._discovering("card", find)

    async def _prepare_calls(self) -> None:
        if self.direct and self.access.has_credential:
            await self.direct.learn_grpc_addresses(self)

    async def _discover(self) -> Discovery:
        await self.find_card()
        if not self.target.card_only:
            await self._prepare_calls()
        for case, interface in {} if self.target.card_only else named_interfaces(self.card).items():
            # The scenario `unusable_interfaces` says why.
            with suppress(CannotConnect):
                client = self.client_for(interface)
                self.endpoints.append(Endpoint(self, self._as_called(interface), case, client))
        return self.discovery

    def _as_called(self, interface: Interface) -> Interface:
        """Quick starts write localhost in a card. The card's checks report that, and we go on."""
        if interface.binding == Binding.GRPC or self.access.allows(interface.url):
            return interface
        url = under_the_cards_name(interface.url, self.card_exchange.url)
        return replace(interface, url=url or interface.url)

    def route(self, url: str) -> str:
        """Where a client stack's request for `url` goes."""
        return url

    @property
    def card_url_for_clients(self) -> str:
        return self.card_exchange.url

    def client_for(self, interface: Interface) -> ReferenceClient:
        """Raises CannotConnect for an interface that we cannot, or may not, call."""
        interface = self._as_called(interface)
        if self.direct and self.access.has_credential:
            self.direct.require_apart(interface, self.direct)
        client = connect(self.access, interface, self.channel.timeout)
        if client.dialect.binding is not Binding.GRPC and not self.access.allows(interface.url):
            if self.direct and self.direct.is_at(interface.url):
                raise CannotConnect("the card names the direct address, and not the gateway")
            raise CannotConnect(str(OriginRefused(interface.url)))
        if extensions := required_extensions(self.card):
            header = extensions_header(client.dialect.version)
            return client.with_headers({header: ",".join(extensions)})
        return client

    async def send(self, request: httpx.Request, caller: Access | None = None) -> Exchange:
        """A request that is no operation, by the user or else by `caller`."""
        attempt, neighbours = partial(perform, (caller or self.access).http, request), []
        if self.discovery.card is not None:
            usual = card_request(self.access, self.card_exchange.url)
            neighbours.append(partial(perform, self.access.http, usual))
        name = f"{request.method} {request.url.path}"
        return await self.channel.persist(Request(name, attempt, neighbours=neighbours))

    def describe(self, info: StackInfo) -> None:
        if self.discovery.card is not None:
            name, version = (
                shorten(self.redactor.text(as_text(self.card.get(key))), 600)
                for key in ("name", "version")
            )
            info.versions = {name or "agent": version}
        info.messages_sent = self.budget.messages_sent
        if direct := self.direct:
            url, sent = self.redactor.text(direct.address), direct.budget.messages_sent
            info.direct = DirectAddress(url=url, messages_sent=sent)
            info.messages_sent += sent
        info.coverage = [
            each.model_copy(update={"topic": self.redactor.text(each.topic)})
            for each in self.coverage
        ]

    async def end_scenarios(self) -> None:
        """Ends those that still run, and lets go of all that they saw. They can be played again."""
        await asyncio.gather(self.once.cancel(), *(each.once.cancel() for each in self.endpoints))
        self.once = Once()
        self.endpoints = [
            Endpoint(self, each.interface, each.case, each.client) for each in self.endpoints
        ]
        if self.direct:
            await self.direct.end_scenarios()

    async def close(self) -> None:
        async with self._cleanup:
            await self._discovering.cancel()
