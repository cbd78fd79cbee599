"""Trials of the checks that `run --platform` adds. None of them needs nginx."""

import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Scope

from a2a_interop._core.case import Probe, probes
from a2a_interop._core.scenario import Scenario
from a2a_interop._faults.altered_pair import AlteredPair, miscalling
from a2a_interop._faults.altered_server import rewriting
from a2a_interop._faults.proof import Proof
from a2a_interop._gateway.ingress import before_request
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Connect, Seen, Send
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._platforms import PROFILES, platform_variants
from a2a_interop._platforms.agentcore import container_checks as container
from a2a_interop._platforms.agentcore import instance_scenarios as instances
from a2a_interop._platforms.agentcore.runtime import PING_PATH
from a2a_interop._platforms.nginx import checks as proxy
from a2a_interop._platforms.nginx import scenarios as proxied
from a2a_interop._reference import stack as reference
from a2a_interop._reference.caller import CallFailed, connect
from a2a_interop._results import REFERENCE
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.stack import Stack, StackVariant
from a2a_interop._subjects.hosting import checks as platform
from a2a_interop._subjects.hosting import scenarios as hosted
from a2a_interop._wire.lenient import Json


@cache
def _references() -> list[Stack]:
    return [stack for stack in shipped_stacks() if stack.name == REFERENCE]


@dataclass(frozen=True)
class HostedPair(AlteredPair):
    """The server is the reference under a name that claims to run on AgentCore."""

    def _cell(self) -> tuple[Catalogue, StackVariant, StackVariant]:
        variant = self.server_variant
        name = next((name for name in PROFILES if variant in PROFILES[name]), "nginx")
        client, server = _references()
        manifest = server.manifest.model_copy(update={"variants": {}})
        added = {variant: platform_variants(name)[variant]}
        server = replace(server, manifest=manifest, added_variants=added)
        claimant = replace(server, name="agentcore")
        return Catalogue([client, server]), client.variants[""], claimant.variants[variant]


def _proof(
    name: str, variant: str, tried: Sequence[Probe], fails: Mapping[str, str] = {}, **options: Any
) -> Proof:
    return Proof(
        f"{variant}: {name}", HostedPair(tried, server_variant=variant, **options).run, fails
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


def _with_one_store() -> Build:
    apps: dict[str, ASGIApp] = {}

    async def build(site: Site, script: Script) -> ASGIApp:
        return apps.setdefault(site.variant, await reference.build(site, script))

    return build


def _failing_behind_a_proxy(scope: Scope) -> Response | None:
    is_proxied = scope["type"] == "http" and "x-forwarded-proto" in Headers(scope=scope)
    return Response(status_code=500) if is_proxied and scope["method"] == "POST" else None


_ANSWER = probes(hosted.HOSTED, platform.answer)
_DOOR = probes(hosted.ACCESS, platform.strangers_refused, platform.refusal_reported)
_SESSION = probes(hosted.HOSTED[0], platform.session_pinned)
_ERRORS = probes(list(hosted.FAILURES.values()), platform.error_kept)
_RETRIES = probes(hosted.NOT_TO_BE_RETRIED, platform.no_blind_retry)
_PINGS = probes(instances.PINGS, container.ping, container.ping_timestamp)
_RESTART = probes(instances.RESTART, container.task_survives)
_COMPARED = probes(proxied.COMPARED, proxy.proxy_agrees)
_BUFFERED = Scenario(lambda pair: proxied.watch_flow(pair, rewriting(lambda _: None)))
_OPEN = {"platform/strangers-refused": "for a caller with no credential, got HTTP 200"}

PROOFS = [
    _proof(
        "a careful client", "agentcore-allow-list", _ANSWER + _DOOR + _SESSION + _ERRORS + _RETRIES
    ),
    *(
        _proof("set up well", variant, _ANSWER[:1] + _DOOR)
        for variant in (
            *("agentcore-oauth", "cloud-run", "container-apps", "container-apps-403"),
            *("container-apps-redirect", "container-apps-public-card"),
        )
    ),
    *(
        _proof("set up badly", variant, _ANSWER[:1], {"platform/answer": reason})
        for variant, reason in {
            "agentcore": "the platform dropped A2A-Version",
            "agentcore-invoke-only": "the platform refused the card with HTTP 403",
            "agentcore-local-url": 'the card names "http://127.0.0.1:',
            "cloud-run-bind-address": 'the card names "http://0.0.0.0:',
        }.items()
    ),
    *(
        _proof("open to strangers", f"container-apps-{setting}", _DOOR, _OPEN)
        for setting in ("anonymous", "not-enforced", "public-root")
    ),
    _proof(
        "a client that hides why it failed",
        "agentcore-allow-list",
        _DOOR + _ERRORS,
        {"platform/refusal-reported": "names the 403", "platform/error-kept": "error -32054"},
        client=_on_failure(_say_little),
    ),
    _proof(
        "a client that sends again whatever happened",
        "agentcore-allow-list",
        _RETRIES,
        {"platform/no-blind-retry": "after a reply that was lost, got 2 sends"},
        client=_on_failure(_send_again),
    ),
    _proof(
        "a client that drops the caller's headers",
        "agentcore-allow-list",
        _SESSION,
        {"platform/session-pinned": "session id on the call, got none"},
        client=miscalling(lambda call: replace(call, headers={})),
    ),
    _proof("no /ping", "agentcore", _PINGS, {"platform/ping": "got HTTP 404"}),
    _proof(
        "a status of its own at /ping",
        "agentcore",
        _PINGS,
        {"platform/ping": '"ok"'},
        app=answering_pings(lambda: {"status": "ok"}),
    ),
    _proof(
        "a timestamp that moves with every ping",
        "agentcore",
        _PINGS,
        {"platform/ping-timestamp": "moved with every ping"},
        app=answering_pings(_moving_timestamp),
    ),
    _proof(
        "a busy container whose timestamp stands still",
        "agentcore",
        _PINGS,
        app=answering_pings(lambda: {"status": "HealthyBusy", "time_of_last_update": 1}),
    ),
    _proof("tasks in memory", "agentcore", _RESTART, {"platform/task-survives": "it is lost"}),
    _proof("tasks in a shared store", "agentcore", _RESTART, server=_with_one_store()),
    _proof(
        "a proxy that does as our gateway does",
        "cloud-run",
        _COMPARED + probes(proxied.FLOW, proxy.stream_flows),
    ),
    _proof(
        "a proxy that buffers",
        "cloud-run",
        probes(_BUFFERED, proxy.stream_flows),
        {"platform/stream-flows": "until the stream ended"},
    ),
    _proof(
        "a proxy behind which the server differs",
        "cloud-run",
        _COMPARED[:1],
        {"platform/proxy-agrees": "gave pass through our gateway, and fail through nginx"},
        app=before_request(_failing_behind_a_proxy),
    ),
]
