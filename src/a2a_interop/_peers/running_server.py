"""One variant of a server, as callers reach it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from a2a_interop._gateway.ingress import mount_under
from a2a_interop._gateway.listener import Ingress, Listener, open_listener
from a2a_interop._gateway.tcp import TcpForward, open_forward
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.manifest import Feature
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._wire.lenient import Json

_PREFIX = "/agents/interop"
# Each feature that shows in a card, and the check and case that a site is asked to offer it for.
_OFFERED_FOR: dict[Feature, tuple[str, str]] = {
    "rest": ("call/binding", "rest"),
    "grpc": ("call/binding", "grpc"),
    "push": ("push/delivered", "jsonrpc"),
    "extended-card": ("card/extended", "jsonrpc"),
    "extensions": ("rpc/extension", "jsonrpc"),
}
CONFORMANCE = "conformance"
"""Stands for the checks of any agent, among those that a variant takes part in."""


@dataclass
class RunningServer:
    variant: StackVariant
    port: int
    front: Listener
    """The address that callers are given."""
    named: Listener
    """The address that the card should lead them to; often the same."""
    public_url: str
    """What the server is told to put in its card."""
    path: str = ""
    """Where the front serves the server's root."""
    ingress: tuple[Ingress, ...] = ()
    """What always stands before the server. The first is the nearest to the client."""
    call_settings: Json = field(default_factory=dict)
    """Parameters of the driver's `call` that every caller needs here."""
    simulated: str | None = None
    in_use: asyncio.Lock = field(default_factory=asyncio.Lock)
    """One call at a time, so that all traffic at the gateway is that call's."""
    offers: tuple[Feature, ...] = ()
    """What the server is asked to serve and declare, beyond JSON-RPC."""
    grpc_port: int = 0
    grpc_front: TcpForward | None = None
    grpc_twin: "RunningServer | None" = None
    """The same variant with gRPC too. Some clients refuse a whole card that lists gRPC."""
    conformance_twin: "RunningServer | None" = None
    """The same variant for the checks of any agent, with every binding and no gateway."""
    bypass: TcpForward | None = None
    """Takes the place of `front`, so that requests and responses pass as they were written."""

    @cached_property
    def scenario_turn(self) -> AbstractAsyncContextManager[None]:
        """Where tasks run one at a time, a held one would keep other scenarios' from starting."""
        return asyncio.Lock() if "concurrency" in self.variant.lacks else nullcontext()

    @property
    def agent_path(self) -> str:
        return self.path + self.variant.stack.manifest.path

    @property
    def url(self) -> str:
        return f"{self.front.origin}{self.agent_path}/"

    async def require_ready(self) -> None:
        """For what stands before it and starts only when needed. Raises HarnessError."""

    @property
    def settings(self) -> Json:
        """This site's entry in A2A_INTEROP_SITES."""
        settings = {
            "variant": self.variant.variant_name,
            "port": self.port,
            "public_url": self.public_url,
            "options": self.variant.options,
            "offers": self.offers,
        }
        if self.grpc_front:
            address = f"{LOOPBACK}:{self.grpc_front.port}"
            settings |= {"grpc_port": self.grpc_port, "grpc_address": address}
        return settings


async def plan_server(
    variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
) -> RunningServer:
    front = named = await cleanup.enter_async_context(open_listener())
    if variant.address == "split":
        named = await cleanup.enter_async_context(open_listener())
    server = RunningServer(variant, runtime.reserve_port(), front, named, f"{named.origin}/")
    if variant.address == "prefix":
        server.path, server.ingress = _PREFIX, (mount_under(_PREFIX),)
        server.public_url = f"{front.origin}{_PREFIX}/"
    elif variant.address == "bind":
        server.public_url, server.simulated = runtime.bind_address(server.port)
    offers = [
        feature
        for feature, (check, case) in _OFFERED_FOR.items()
        if feature not in variant.lacks and variant.takes_part_in(check, case)
    ]
    server.offers = tuple(feature for feature in offers if feature != "grpc")

    async def twin(front: Listener, offers: list[Feature]) -> RunningServer:
        twin = RunningServer(variant, runtime.reserve_port(), front, front, f"{front.origin}/")
        twin.offers = tuple(offers)
        if "grpc" in offers:
            twin.grpc_port = runtime.reserve_port()
            twin.grpc_front = await cleanup.enter_async_context(open_forward())
        return twin

    if "grpc" in offers:
        server.grpc_twin = await twin(await cleanup.enter_async_context(open_listener()), offers)
    if is_checked_for_conformance(variant):
        bypass = await cleanup.enter_async_context(open_forward())
        # A stack leaves it to our gateway to guard its extended card.
        offers = [each for each in _OFFERED_FOR if each not in (*variant.lacks, "extended-card")]
        address = Listener(f"http://{LOOPBACK}:{bypass.port}", bypass.port)
        server.conformance_twin = await twin(address, offers)
        server.conformance_twin.bypass = bypass
    return server


def is_checked_for_conformance(variant: StackVariant) -> bool:
    return variant.stack.manifest.scripted and variant.takes_part_in(CONFORMANCE, "")


PlanServer = Callable[[StackVariant, Runtime, AsyncExitStack], Awaitable[RunningServer]]
