"""Asks a container what AgentCore Runtime asks it."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

import httpx

from a2a_interop._platforms.agentcore.runtime import PING_PATH
from a2a_interop._reference.http import perform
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
