"""Proofs of the checks that `run --platform` adds. None of them needs nginx."""

import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Scope

from a2a_interop._core import SCRIPTED_PAIR, Check, Scenario
from a2a_interop._faults.altered_pair import checks_on, miscalling
from a2a_interop._faults.altered_server import rewriting
from a2a_interop._faults.proof import Proof, pair_proof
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
from a2a_interop._platforms.nginx.checks import proxy_agrees, stream_flows
from a2a_interop._platforms.nginx.scenarios import watch_flow
from a2a_interop._reference.caller import CallFailed, connect
from a2a_interop._subjects.hosting.checks import answer, refusal_reported, strangers_refused
from a2a_interop._subjects.hosting.scenarios import HOSTED
from a2a_interop._wire.lenient import Json


def profile_proof(
    name: str,
    variant: str,
    checks: Sequence[Check[Any]],
    fails: Mapping[str, str] = {},
    **options: Any,
) -> Proof:
    """The reference server behind the profile `variant`, under a name that claims to suit it."""
    return pair_proof(
        f"{variant}: {name}",
        checks,
        fails,
        server_variant=variant,
        server_name="agentcore",
        **options,
    )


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


def _failing_behind_a_proxy(scope: Scope) -> Response | None:
    is_proxied = scope["type"] == "http" and "x-forwarded-proto" in Headers(scope=scope)
    return Response(status_code=500) if is_proxied and scope["method"] == "POST" else None


_ANSWER = [answer]
_DOOR = [strangers_refused, refusal_reported]
_SESSION = checks_on(HOSTED[0], session_pinned)
_ERRORS = [error_kept]
_RETRIES = [no_blind_retry]
_PINGS = [ping, ping_timestamp]
_RESTART = [task_survives]
_COMPARED = [proxy_agrees]
_BUFFERED = Scenario(lambda pair: watch_flow(pair, rewriting(lambda _: None)), SCRIPTED_PAIR)
_OPEN = {"platform/strangers-refused": "for a caller with no credential, got HTTP 200"}

PROOFS = [
    profile_proof(
        "a careful client", "agentcore-allow-list", _ANSWER + _DOOR + _SESSION + _ERRORS + _RETRIES
    ),
    *(
        profile_proof("set up well", variant, _ANSWER[:1] + _DOOR)
        for variant in (
            *("agentcore-oauth", "cloud-run", "container-apps", "container-apps-403"),
            *("container-apps-redirect", "container-apps-public-card"),
        )
    ),
    *(
        profile_proof("set up badly", variant, _ANSWER[:1], {"platform/answer": reason})
        for variant, reason in {
            "agentcore": "the platform dropped A2A-Version",
            "agentcore-invoke-only": "the platform refused the card with HTTP 403",
            "agentcore-local-url": 'the card names "http://127.0.0.1:',
            "cloud-run-bind-address": 'the card names "http://0.0.0.0:',
        }.items()
    ),
    *(
        profile_proof("open to strangers", f"container-apps-{setting}", _DOOR, _OPEN)
        for setting in ("anonymous", "not-enforced", "public-root")
    ),
    profile_proof(
        "a client that hides why it failed",
        "agentcore-allow-list",
        _DOOR + _ERRORS,
        {"platform/refusal-reported": "names the 403", "platform/error-kept": "error -32054"},
        client=_on_failure(_say_little),
    ),
    profile_proof(
        "a client that sends again whatever happened",
        "agentcore-allow-list",
        _RETRIES,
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
        "tasks in memory", "agentcore", _RESTART, {"platform/task-survives": "it is lost"}
    ),
    profile_proof("tasks in a shared store", "agentcore", _RESTART, server=_with_one_store),
    profile_proof(
        "a proxy that does as our gateway does",
        "cloud-run",
        [*_COMPARED, stream_flows],
    ),
    profile_proof(
        "a proxy that buffers",
        "cloud-run",
        checks_on(_BUFFERED, stream_flows),
        {"platform/stream-flows": "until the stream ended"},
    ),
    profile_proof(
        "a proxy behind which the server differs",
        "cloud-run",
        _COMPARED[:1],
        {"platform/proxy-agrees": "gave pass through our gateway, and fail through nginx"},
        app=before_request(_failing_behind_a_proxy),
    ),
]
