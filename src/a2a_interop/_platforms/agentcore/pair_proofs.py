"""For `run --platform`: clients and containers that suit AgentCore, or do not."""

from dataclasses import replace
from itertools import count

from starlette.types import ASGIApp

from a2a_interop._faults.altered_client import miscalling, on_failure, vague_errors
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._platforms.agentcore.client_checks import (
    error_kept,
    no_blind_retry,
    session_pinned,
)
from a2a_interop._platforms.agentcore.container_checks import ping, ping_timestamp, task_survives
from a2a_interop._platforms.agentcore.proofs import answering_pings
from a2a_interop._subjects.hosting.checks import answer
from a2a_interop._subjects.hosting.scenarios import HOSTED
from a2a_interop._subjects.hosting.staging import REFUSALS, profile_proof, set_up_badly, set_up_well


def _with_one_store(usual: Build) -> Build:
    apps: dict[str, ASGIApp] = {}

    async def build(site: Site, script: Script) -> ASGIApp:
        return apps.setdefault(site.variant, await usual(site, script))

    return build


_SESSION = checks_on(HOSTED[0], session_pinned)
_SECONDS = count(1)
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
        client=vague_errors,
    ),
    profile_proof(
        "a client that sends again whatever happened",
        "agentcore-allow-list",
        [no_blind_retry],
        "after a reply that was lost, got 2 sends",
        client=on_failure(lambda call, send, message, seen: send(message, seen)),
    ),
    profile_proof(
        "a client that drops the caller's headers",
        "agentcore-allow-list",
        _SESSION,
        "session id on the call, got none",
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
        app=answering_pings(lambda: {"status": "Healthy", "time_of_last_update": next(_SECONDS)}),
    ),
    profile_proof(
        "a busy container whose timestamp stands still",
        "agentcore",
        _PINGS,
        app=answering_pings(lambda: {"status": "HealthyBusy", "time_of_last_update": 1}),
    ),
    profile_proof("tasks in memory", "agentcore", [task_survives], "it is lost"),
    profile_proof("tasks in a shared store", "agentcore", [task_survives], server=_with_one_store),
]
