"""For `run --platform`: clients and containers that suit AgentCore, or do not."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from a2a_interop._faults.altered_client import miscalling
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._gateway.ingress import before_request
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Connect, Seen, Send
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._platforms.agentcore.client_checks import (
    error_kept,
    no_blind_retry,
    session_pinned,
)
from a2a_interop._platforms.agentcore.container_checks import ping, ping_timestamp, task_survives
from a2a_interop._platforms.agentcore.runtime import PING_PATH
from a2a_interop._reference.caller import CallFailed, connect
from a2a_interop._subjects.hosting.checks import answer
from a2a_interop._subjects.hosting.scenarios import HOSTED
from a2a_interop._subjects.hosting.staging import REFUSALS, profile_proof, set_up_badly, set_up_well
from a2a_interop._wire.lenient import Json


def _on_failure(react: Callable[[Send, Json, Seen], Any]) -> Connect:
    @asynccontextmanager
    async def connect_so(call: Call) -> AsyncIterator[Send]:
        async with connect(call) as send:

            async def send_so(message: Json, seen: Seen) -> None:
                try:
                    await send(message, seen)
                except CallFailed:
                    await react(send, message, seen)

            yield send_so

    return connect_so


async def _say_little(send: Send, message: Json, seen: Seen) -> None:
    raise RuntimeError("something went wrong")


async def _send_again(send: Send, message: Json, seen: Seen) -> None:
    await send(message, seen)


def answering_pings(report: Callable[[], Json]) -> Ingress:
    return before_request(
        lambda scope: JSONResponse(report()) if scope.get("path") == PING_PATH else None
    )


def _moving_timestamp() -> Json:
    return {"status": "Healthy", "time_of_last_update": int(time.time())}


def _with_one_store(usual: Build) -> Build:
    apps: dict[str, ASGIApp] = {}

    async def build(site: Site, script: Script) -> ASGIApp:
        return apps.setdefault(site.variant, await usual(site, script))

    return build


_SESSION = checks_on(HOSTED[0], session_pinned)
_PINGS = [ping, ping_timestamp]

PROOFS = [
    profile_proof(
        "a careful client",
        "agentcore-allow-list",
        [answer, *REFUSALS, *_SESSION, error_kept, no_blind_retry],
    ),
    set_up_well("agentcore-oauth"),
    set_up_badly("agentcore", "the platform dropped A2A-Version"),
    set_up_badly("agentcore-invoke-only", "the platform refused the card with HTTP 403"),
    set_up_badly("agentcore-local-url", 'the card names "http://127.0.0.1:'),
    profile_proof(
        "a client that hides why it failed",
        "agentcore-allow-list",
        [*REFUSALS, error_kept],
        {"platform/refusal-reported": "names the 403", "platform/error-kept": "error -32054"},
        client=_on_failure(_say_little),
    ),
    profile_proof(
        "a client that sends again whatever happened",
        "agentcore-allow-list",
        [no_blind_retry],
        {"platform/no-blind-retry": "after a reply that was lost, got 2 sends"},
        client=_on_failure(_send_again),
    ),
    profile_proof(
        "a client that drops the caller's headers",
        "agentcore-allow-list",
        _SESSION,
        {"platform/session-pinned": "session id on the call, got none"},
        client=miscalling(lambda call: replace(call, headers={})),
    ),
    profile_proof("no /ping", "agentcore", _PINGS, {"platform/ping": "got HTTP 404"}),
    profile_proof(
        "a status of its own at /ping",
        "agentcore",
        _PINGS,
        {"platform/ping": '"ok"'},
        app=answering_pings(lambda: {"status": "ok"}),
    ),
    profile_proof(
        "a timestamp that moves with every ping",
        "agentcore",
        _PINGS,
        {"platform/ping-timestamp": "moved with every ping"},
        app=answering_pings(_moving_timestamp),
    ),
    profile_proof(
        "a busy container whose timestamp stands still",
        "agentcore",
        _PINGS,
        app=answering_pings(lambda: {"status": "HealthyBusy", "time_of_last_update": 1}),
    ),
    profile_proof(
        "tasks in memory", "agentcore", [task_survives], {"platform/task-survives": "it is lost"}
    ),
    profile_proof("tasks in a shared store", "agentcore", [task_survives], server=_with_one_store),
]
