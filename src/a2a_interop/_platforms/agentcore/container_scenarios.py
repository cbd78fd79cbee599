"""Asks a container what AgentCore Runtime asks it."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

import httpx

from a2a_interop._core import CARD, NotApplicable, Order, scenario
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.agent import Agent
from a2a_interop._platforms.agentcore.runtime import CONTAINER_PORT, PING_PATH
from a2a_interop._platforms.agentcore.scenarios import ON_AGENTCORE
from a2a_interop._reference.http import perform
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object

TIMESTAMP = "time_of_last_update"
_PINGS = 3
_PAST_THE_NEXT_SECOND = 1.05


@dataclass(frozen=True)
class Ping:
    exchange: Exchange

    @property
    def report(self) -> Json:
        with suppress(ValueError, RecursionError):
            return as_object(json.loads(self.exchange.body))
        return {}


@dataclass(frozen=True)
class Pings:
    pings: list[Ping]
    """More than one only while the timestamp keeps moving."""
    is_bound_by_contract: bool = True


async def ping_while_idle(http: httpx.AsyncClient, origin: str, timeout: float) -> list[Ping]:
    async def ping() -> Ping:
        return Ping(await perform(http, http.build_request("GET", origin + PING_PATH), timeout))

    pings, earlier = [await ping()], None
    while len(pings) < _PINGS and pings[-1].report.get(TIMESTAMP) not in (None, earlier):
        earlier = pings[-1].report[TIMESTAMP]
        await asyncio.sleep(_PAST_THE_NEXT_SECOND)
        pings.append(await ping())
    return pings


def _container_origin(agent: Agent) -> Origin:
    """The platform does not expose /ping or the port, so this is for a container on its own."""
    origin = Origin.of(agent.access.url)
    if not origin or agent.platform.stands_before(agent.target):
        raise NotApplicable
    return origin


@scenario(CARD, when=ON_AGENTCORE, order=Order.LAST)
async def container_pings(agent: Agent) -> Pings:
    """Last, since a call would rightly change the status."""
    origin = str(_container_origin(agent))
    return Pings(await ping_while_idle(agent.access.http, origin, agent.target.exchange_timeout))


@scenario(CARD, when=ON_AGENTCORE)
async def advertised_port(agent: Agent) -> int:
    origin = _container_origin(agent)
    # A container that is published under another port still names its own in the card.
    named = filter(None, (Origin.of(each.url) for each in interfaces_of(agent.card)))
    ports = {origin.port, *(each.port for each in named if each.scheme == "http")}
    return CONTAINER_PORT if CONTAINER_PORT in ports else origin.port
