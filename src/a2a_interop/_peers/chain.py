"""Caller, middle and end, with a recording gateway on each of the two hops."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar

import httpx

from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.ingress import readdress_card
from a2a_interop._gateway.listener import Ingress, Listener, open_listener
from a2a_interop._kit.delegating import CHAINS_PATH, ChainOrder
from a2a_interop._kit.script import Script
from a2a_interop._once import Once
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._redaction import Redactor
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, Dialect, Operation

_SECONDS = 60
_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class Link:
    """One copy of a middle, which delegates to one end."""

    to_middle: Listener
    to_end: Listener
    end: RunningServer
    in_use: asyncio.Lock = field(default_factory=asyncio.Lock)
    """One conversation at a time, so that all traffic on the second hop is that one's."""

    @property
    def url(self) -> str:
        return f"{self.to_middle.origin}/"

    @property
    def end_url(self) -> str:
        return f"{self.to_end.origin}{self.end.agent_path}/"


class MiddleDeployment(Deployment):
    """It starts with no agent, and makes one for each end that it is linked to."""

    async def _plan_servers(self, runtime: Runtime, cleanup: AsyncExitStack) -> None:
        self._runtime, self._cleanup = runtime, cleanup
        front = await cleanup.enter_async_context(open_listener())
        variant, port = self.stack.variants[""], runtime.reserve_port()
        self.servers[""] = RunningServer(variant, port, front, front, f"{front.origin}/")

    def _environment(self, host: str, secret: str) -> dict[str, str]:
        # No exporter's address is among a stack's variables, so its spans stay in its memory.
        return super()._environment(host, secret) | {"OTEL_SDK_DISABLED": "false"}

    async def link(self, variant: StackVariant, end: RunningServer) -> Link:
        to_middle, to_end = [await self._cleanup.enter_async_context(open_listener()) for _ in "12"]
        origin = self._origin(self.servers[""])
        to_middle.upstream = forwarder = Forwarder(origin)
        self._cleanup.push_async_callback(forwarder.aclose)
        # Many middles share the end, so its card must lead each to that one's own recorder.
        to_end.upstream = readdress_card(end.named.origin, to_end.origin)(end.front.upstream)
        link, end_host = Link(to_middle, to_end, end), await self._runtime.expose(to_end.port)
        order = ChainOrder(variant.variant_name, variant.options, link.url, link.end_url, end_host)
        with self._answering():
            response = await self._http.post(origin + CHAINS_PATH, json=asdict(order))
        if not response.is_success:
            raise self._error(f"answered {CHAINS_PATH} with {quote(response.text)}")
        return link


@dataclass(frozen=True)
class RecordedChain:
    """A chain that one scenario has to itself. The two records grow as the traffic passes."""

    caller: ReferenceClient
    first_hop: list[Exchange]
    second_hop: list[Exchange]
    past_the_middle: ReferenceClient
    """Calls the end as the middle would."""

    async def call(self, operation: Operation, params: Json) -> Outcome:
        outcome = await self.caller.call(operation, params)
        outcome.exchange.hop = "caller → middle"
        return outcome

    @property
    def messages_to_the_end(self) -> list[Exchange]:
        return [exchange for exchange in self.second_hop if exchange.method == "POST"]


@dataclass(frozen=True)
class Chain:
    middle: MiddleDeployment
    deployment: Deployment
    """The end's."""
    link: Link
    script: Script
    redactor: Redactor
    shared: Once
    replay: int = 0

    async def once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
        """Shared among the scenarios of this chain."""
        return await self.shared((self.link, self.replay, key), work)

    @asynccontextmanager
    async def recording(
        self, before_the_end: Sequence[Ingress] = (), headers: Mapping[str, str] = {}
    ) -> AsyncIterator[RecordedChain]:
        link = self.link
        async with (
            link.in_use,
            link.to_middle.watch() as first_hop,
            link.to_end.watch(*before_the_end) as second_hop,
            httpx.AsyncClient(verify=False, trust_env=False) as http,
        ):
            caller = ReferenceClient(http, link.url, Dialect(Binding.JSONRPC), timeout=_SECONDS)
            dialect = Dialect(Binding.JSONRPC, link.end.variant.protocols[0])
            direct = replace(caller, url=link.end_url, dialect=dialect)
            yield RecordedChain(caller.with_headers(headers), first_hop, second_hop, direct)
        for exchange in second_hop:
            exchange.hop = "middle → end"
        self.middle.require_alive()
