"""Does to a server what AgentCore Runtime does: it pings it, and starts it anew."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial

import httpx

from a2a_interop._config import OwnServer
from a2a_interop._core import ANY_PAIR, CARD, Blocked, NotApplicable, Order, Unsupported, scenario
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_deployment import OwnDeployment
from a2a_interop._peers.agent_stack import AgentStack
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._platforms.agentcore.runtime import CONTAINER_PORT, PING_PATH
from a2a_interop._platforms.agentcore.scenarios import ON_AGENTCORE, Restart
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._reference.http import perform
from a2a_interop._subjects.calls.prompts import NO_TASK
from a2a_interop._subjects.hosting.scenarios import (
    hosted_server_of,
    tries_the_server,
    without_platform,
)
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation

TIMESTAMP = "time_of_last_update"
_PINGS = 3
_PAST_THE_NEXT_SECOND = 1.05
_TIMEOUT = 60


@dataclass(frozen=True)
class Pings:
    pings: list[Exchange]
    """More than one only while the timestamp keeps moving."""
    is_bound_by_contract: bool = True


async def _ping_while_idle(ping: Callable[[], Awaitable[Exchange]]) -> list[Exchange]:
    pings: list[Exchange] = []
    earlier = None
    while True:
        pings.append(await ping())
        stamp = object_in(pings[-1].body).get(TIMESTAMP)
        if stamp in (None, earlier) or len(pings) == _PINGS:
            return pings
        earlier = stamp
        await asyncio.sleep(_PAST_THE_NEXT_SECOND)


def _container_origin(agent: Agent) -> Origin:
    """The platform does not expose /ping or the port, so this is for a container on its own."""
    origin = Origin.of(agent.access.url)
    if not origin or agent.platform.stands_before(agent.target):
        raise NotApplicable
    return origin


@scenario(CARD, when=ON_AGENTCORE, order=Order.LAST)
async def container_pings(agent: Agent) -> Pings:
    """Last, since a call would rightly change the status."""
    request = agent.access.http.build_request("GET", f"{_container_origin(agent)}{PING_PATH}")
    return Pings(await _ping_while_idle(partial(agent.send, request)))


@scenario(CARD, when=ON_AGENTCORE)
async def advertised_port(agent: Agent) -> int:
    origin = _container_origin(agent)
    # A container that is published under another port still names its own in the card.
    named = filter(None, (Origin.of(each.url) for each in interfaces_of(agent.card)))
    ports = {origin.port, *(each.port for each in named if each.scheme == "http")}
    return CONTAINER_PORT if CONTAINER_PORT in ports else origin.port


def _own_settings(pair: Pair) -> OwnServer | None:
    stack = pair.deployment.stack
    if isinstance(stack, AgentStack) and isinstance(stack.settings, OwnServer):
        return stack.settings
    return None


@scenario(ANY_PAIR, when=tries_the_server, order=Order.ALONE)
async def instance_pings(pair: Pair) -> Pings:
    """First and alone, since a call would rightly change the status."""
    server, manifest = hosted_server_of(pair), pair.deployment.stack.manifest
    is_bound = not manifest.scripted or "agentcore" in pair.deployment.stack.name
    async with httpx.AsyncClient(transport=httpx.ASGITransport(server.container.upstream)) as http:
        request = http.build_request("GET", server.container.origin + PING_PATH)
        return Pings(await _ping_while_idle(partial(perform, http, request, _TIMEOUT)), is_bound)


@scenario(ANY_PAIR, when=tries_the_server)
async def image_port(pair: Pair) -> int:
    settings = _own_settings(pair)
    if not settings or not (settings.image or settings.dockerfile):
        raise Unsupported("this server is no image of your own, so the harness chooses its port")
    return settings.port


def _another_instance(pair: Pair, http: httpx.AsyncClient) -> Deployment:
    first = pair.deployment
    manifest = first.stack.manifest.model_copy(update={"variants": {}})
    stack = replace(first.stack, manifest=manifest, added_variants={})
    if settings := _own_settings(pair):
        assert isinstance(first, OwnDeployment)
        return OwnDeployment(stack, settings, http, first.agent.redactor)
    return Deployment(stack, "another-instance", http)


async def _get_task(http: httpx.AsyncClient, server: RunningServer, sent: Outcome) -> Outcome:
    """As the caller who sent the message."""
    headers = dict(sent.exchange.request_headers)
    for name in ("host", "content-length"):
        headers.pop(name, None)
    client = ReferenceClient(http, server.url, sent.dialect, timeout=_TIMEOUT).with_headers(headers)
    async with server.in_use, server.front.watch():
        return await client.call(Operation.GET_TASK, {"id": sent.reply.task_id})


@scenario(ANY_PAIR, when=tries_the_server)
async def task_in_a_new_instance(pair: Pair) -> Restart:
    bare = without_platform(pair)
    # A plain prompt may get a bare Message.
    call = await bare.call("chunks")
    if not call.sends or not call.sends[0].succeeded:
        raise Blocked(f"the caller got {call.received.describe()}", "call/answer")
    sent = call.sends[0]
    if not sent.reply.task_id:
        raise Blocked(NO_TASK)
    async with AsyncExitStack() as cleanup:
        http = httpx.AsyncClient(verify=False, trust_env=False, timeout=_TIMEOUT)
        await cleanup.enter_async_context(http)
        second = _another_instance(pair, http)
        await second.start(pair.runtime, "unused", cleanup)
        before = await _get_task(http, bare.server, sent)
        return Restart(before, await _get_task(http, second.servers[""], sent))
