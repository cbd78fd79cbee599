"""Calls through a real proxy, and the same calls through our gateway in its place."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import ANY_PAIR, Scenario
from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._gateway.listener import Ingress, behind
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._subjects.card.scenarios import Routed
from a2a_interop._subjects.hosting.scenarios import (
    as_owner,
    hosted_server_of,
    pass_through,
    tries_the_server,
    without_platform,
)
from a2a_interop._subjects.versions.scenarios import Tampered
from a2a_interop._waiting import wait_for_event

HOLD_SECONDS = 5


@dataclass(frozen=True)
class Flow:
    call: Call
    first_event_passed: bool
    """Whether it reached the client's side while the stream was still open."""


def _on_stream_body(act: Callable[[Message], Awaitable[None]]) -> Ingress:
    async def watch(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        async def relay(message: Message) -> None:
            if scope["method"] == "POST" and message["type"] == "http.response.body":
                await act(message)
            await send(message)

        await app(scope, receive, relay)

    return as_ingress(watch)


def _our_gateway_instead(pair: Pair) -> Ingress:
    server = hosted_server_of(pair)
    return lambda _: behind(server.imitation, server.container)


async def watch_flow(pair: Pair, *detour: Ingress) -> Flow:
    """The end of the stream is held back until its first event has passed, so no speed counts."""
    passed, gave_up = asyncio.Event(), asyncio.Event()

    async def notice(message: Message) -> None:
        if message.get("body") and not gave_up.is_set():
            passed.set()

    async def hold_the_end(message: Message) -> None:
        if not message.get("more_body"):
            await wait_for_event(passed, HOLD_SECONDS)
            gave_up.set()

    before, beyond = [_on_stream_body(notice), *detour], [_on_stream_body(hold_the_end)]
    hosted_call = await pass_through(pair, streaming=True, before=before, beyond=beyond)
    return Flow(hosted_call.call, passed.is_set())


@dataclass(frozen=True)
class ProxyComparison:
    """One case, through the real proxy and through our gateway doing the same."""

    name: str
    real: Tampered | Routed | Flow
    ours: Tampered | Routed | Flow


def _name_of(pair: Pair) -> str:
    return str(pair.server.variant.platform)


async def _real_and_ours(pair: Pair) -> tuple[Call, Call]:
    ours = await pass_through(pair, before=[_our_gateway_instead(pair)])
    return (await as_owner(pair)).call, ours.call


async def _compared_headers(pair: Pair) -> ProxyComparison:
    calls, intact = await _real_and_ours(pair), await without_platform(pair).control()
    protocols = pair.server.variant.protocols
    return ProxyComparison(_name_of(pair), *(Tampered(intact, call, protocols) for call in calls))


async def _compared_routes(pair: Pair) -> ProxyComparison:
    calls, url = await _real_and_ours(pair), pair.server.public_url
    return ProxyComparison(_name_of(pair), *(Routed(call, "prefix", url, None) for call in calls))


async def _compared_flows(pair: Pair) -> ProxyComparison:
    return ProxyComparison(
        _name_of(pair), await watch_flow(pair), await watch_flow(pair, _our_gateway_instead(pair))
    )


FLOW = Scenario(watch_flow, ANY_PAIR, features=("streaming",), when=tries_the_server)
COMPARED = [
    Scenario(_compared_headers, ANY_PAIR, "header"),
    Scenario(_compared_routes, ANY_PAIR, "routing"),
    Scenario(_compared_flows, ANY_PAIR, "buffering", ("streaming",)),
]
