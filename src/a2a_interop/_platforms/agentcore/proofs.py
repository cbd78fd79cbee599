"""Runtimes, containers and clients that suit our model of AgentCore, or do not."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, count, repeat

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_client import miscalling, on_failure, vague_errors
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import JSONRPC_0_3
from a2a_interop._faults.edits import setting
from a2a_interop._faults.proof import Proof
from a2a_interop._faults.responses import editing_card, error_response
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._gateway.listener import Ingress, behind
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._platforms.agentcore import model as agentcore
from a2a_interop._platforms.agentcore.client_checks import (
    error_kept,
    no_blind_retry,
    session_pinned,
)
from a2a_interop._platforms.agentcore.container_checks import ping, ping_timestamp, task_survives
from a2a_interop._platforms.agentcore.runtime import (
    PING_PATH,
    SESSION_HEADER,
    RuntimeFailure,
    failure_response,
)
from a2a_interop._subjects.hosting.checks import answer
from a2a_interop._subjects.hosting.model import Caller
from a2a_interop._subjects.hosting.scenarios import HOSTED
from a2a_interop._subjects.hosting.staging import (
    REFUSAL_CHECKS,
    Deployed,
    behind_profile,
    card_proof,
    set_up_badly,
    set_up_well,
)
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, VERSION_HEADER, ErrorCode, major_minor

OAUTH_RUNTIME = partial(agentcore.runtime, oauth=True)
_RUNTIME = Deployed("agentcore", OAUTH_RUNTIME)
_FRESH = replace(_RUNTIME, target={"fresh_sessions": 2})
_AT_9000 = "http://localhost:9000/"
_CARD_DENIED = before_request(
    lambda scope: Response(status_code=403) if scope["method"] == "GET" else None
)
_SESSION = checks_on(HOSTED[0], session_pinned)
_SECONDS = count(1)
_client, _container = behind_profile("agentcore-allow-list"), behind_profile("agentcore")


def failing(failure: RuntimeFailure, times: int, holding: bytes) -> Ingress:
    """Answers for the platform, to the first `times` requests whose body holds `holding`."""
    seen = count()

    def rule(request: Request, body: bytes) -> Response | None:
        is_due = holding in body and next(seen) < times
        return failure_response(failure, body) if is_due else None

    return with_body(rule)


def _instance_a_session(instance: Callable[[], ASGIApp], most: int = 100) -> ASGIApp:
    instances: dict[str, ASGIApp] = defaultdict(
        lambda: instance() if len(instances) < most else Response(status_code=500)
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await instances[Headers(scope=scope)[SESSION_HEADER]](scope, receive, send)

    return app


def _serving_only_1_1(instance: Callable[[], ASGIApp]) -> ASGIApp:
    def rule(request: Request, body: bytes) -> Response | None:
        headers = MutableHeaders(scope=request.scope)
        if request.method == "POST" and major_minor(headers.get(VERSION_HEADER, "")) != "1.1":
            return error_response(body, ErrorCode.VERSION_NOT_SUPPORTED, "no such version")
        headers[VERSION_HEADER] = CURRENT
        return None

    return behind([with_body(rule), editing_card(setting("protocolVersion", "1.1"))], instance())


def _answering_pings(
    report: Callable[[], Json], status: Callable[[], int] = lambda: 200
) -> Ingress:
    return before_request(
        lambda scope: JSONResponse(report(), status()) if scope.get("path") == PING_PATH else None
    )


def _with_one_store(usual: Build) -> Build:
    apps: dict[str, ASGIApp] = {}

    async def build(site: Site, script: Script) -> ASGIApp:
        return apps.setdefault(site.variant, await usual(site, script))

    return build


def _pinged(name: str, fails: Mapping[str, str], report: Callable[[], Json] | None) -> Proof:
    return _container(name, [ping, ping_timestamp], fails, app=report and _answering_pings(report))


def _on_port_9000(name: str, fails: Mapping[str, str], statuses: Iterator[int]) -> Proof:
    return card_proof(
        "agentcore",
        name,
        fails,
        card=lambda card: card["supportedInterfaces"][0].update(url=_AT_9000),
        app=_answering_pings(lambda: {"status": "Healthy"}, statuses.__next__),
    )


def _pinged_with(name: str, fails: Mapping[str, str], statuses: Iterator[int]) -> Proof:
    return replace(_on_port_9000(name, fails, statuses), is_disturbed=True)


PROOFS = [
    _FRESH.proof("a sound runtime whose sessions share a store"),
    _RUNTIME.proof(
        "a 0.3 agent, with no header allow-listed",
        model=partial(OAUTH_RUNTIME, allow_list=()),
        dialects=[JSONRPC_0_3],
    ),
    _RUNTIME.proof(
        "a 1.0 agent, with no header allow-listed",
        {"platform/version-forwarded": "answers as it does with no header"},
        model=partial(OAUTH_RUNTIME, allow_list=()),
    ),
    _RUNTIME.proof("an agent that serves only 1.1", app=_serving_only_1_1),
    _RUNTIME.proof(
        "a bearer token for a SigV4 runtime",
        {"platform/authorizer": "takes SigV4, as its 403 to an anonymous call shows, and the"},
        model=agentcore.runtime,
        caller=lambda _: Caller.bearing("a-token"),
    ),
    _RUNTIME.proof(
        "a caller who may not read the card",
        {"platform/card-permission": "got HTTP 403"},
        before=[_CARD_DENIED],
    ),
    _RUNTIME.proof(
        "a card that names the container",
        {"platform/card-url": f'got "{_AT_9000}"'},
        card_url=_AT_9000,
    ),
    _RUNTIME.proof(
        "a session that is busy at first",
        before=[failing(RuntimeFailure.SESSION_BUSY, 1, b"SendMessage")],
    ),
    _RUNTIME.proof(
        "a container that fails",
        {"platform/runtime-errors": "HTTP 424, error -32055"},
        before=[failing(RuntimeFailure.CONTAINER_FAILED, 99, b"SendMessage")],
    ),
    _FRESH.proof(
        "tasks that end with their session",
        {"platform/task-survives": "it is lost"},
        app=_instance_a_session,
    ),
    _FRESH.proof(
        "new sessions that do not start",
        {"platform/fresh-sessions": "error -32055", "platform/task-survives": "error -32055"},
        app=partial(_instance_a_session, most=1),
    ),
    _on_port_9000("a container with no timestamp", {}, repeat(200)),
    card_proof(
        "agentcore",
        "a container with no /ping, on another port",
        {"platform/ping": "got HTTP 404", "platform/container-port": "listen on port 9000"},
    ),
    _pinged_with("a container whose first pings are disturbed", {}, chain([429, 502], repeat(200))),
    _pinged_with("a container whose every ping fails", {"platform/ping": "HTTP 503"}, repeat(503)),
    _client("a careful client", [answer, *REFUSAL_CHECKS, *_SESSION, error_kept, no_blind_retry]),
    set_up_well("agentcore-oauth"),
    set_up_badly("agentcore", "the platform dropped A2A-Version"),
    set_up_badly("agentcore-invoke-only", "the platform refused the card with HTTP 403"),
    set_up_badly("agentcore-local-url", 'the card names "http://127.0.0.1:'),
    _client(
        "a client that hides why it failed",
        [*REFUSAL_CHECKS, error_kept],
        {"platform/refusal-reported": "names the 403", "platform/error-kept": "error -32054"},
        client=vague_errors,
    ),
    _client(
        "a client that sends again whatever happened",
        [no_blind_retry],
        "after a reply that was lost, got 2 sends",
        client=on_failure(lambda call, send, message, seen: send(message, seen)),
    ),
    _client(
        "a client that drops the caller's headers",
        _SESSION,
        "session id on the call, got none",
        client=miscalling(lambda call: replace(call, headers={})),
    ),
    _pinged("no /ping", {"platform/ping": "got HTTP 404"}, None),
    _pinged("a status of its own at /ping", {"platform/ping": '"ok"'}, lambda: {"status": "ok"}),
    _pinged(
        "a timestamp that moves with every ping",
        {"platform/ping-timestamp": "moved with every ping"},
        lambda: {"status": "Healthy", "time_of_last_update": next(_SECONDS)},
    ),
    _pinged(
        "a busy container whose timestamp stands still",
        {},
        lambda: {"status": "HealthyBusy", "time_of_last_update": 1},
    ),
    _container("tasks in memory", [task_survives], "it is lost"),
    _container("tasks in a shared store", [task_survives], server=_with_one_store),
]
