"""For `check --platform`: runtimes on our model of AgentCore, and containers by themselves."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_server import JSONRPC_0_3, AlteredServer
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._platforms.agentcore import model as agentcore
from a2a_interop._platforms.agentcore.runtime import (
    PING_PATH,
    SESSION_HEADER,
    RuntimeFailure,
    failure_response,
)
from a2a_interop._subjects.hosting.model import Caller
from a2a_interop._subjects.hosting.staging import Deployed, platform_proof
from a2a_interop._wire.lenient import Json

OAUTH_RUNTIME = partial(agentcore.runtime, oauth=True)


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


def answering_pings(report: Callable[[], Json]) -> Ingress:
    return before_request(
        lambda scope: JSONResponse(report()) if scope.get("path") == PING_PATH else None
    )


def _container(report: Callable[[], Json] | None, url: str | None = None) -> AlteredServer:
    return AlteredServer(
        card=lambda card: url and card["supportedInterfaces"][0].update(url=url),
        app=answering_pings(report) if report else None,
        target={"platform": "agentcore", "card_only": True},
    )


_RUNTIME = Deployed("agentcore", OAUTH_RUNTIME)
_FRESH = replace(_RUNTIME, target={"fresh_sessions": 2})
_AT_9000 = "http://localhost:9000/"
_CARD_DENIED = before_request(
    lambda scope: Response(status_code=403) if scope["method"] == "GET" else None
)


PROOFS = [
    platform_proof("a sound runtime whose sessions share a store", _FRESH),
    platform_proof(
        "a 0.3 agent, with no header allow-listed",
        replace(_RUNTIME, model=partial(OAUTH_RUNTIME, allow_list=()), dialects=[JSONRPC_0_3]),
    ),
    platform_proof(
        "a 1.0 agent, with no header allow-listed",
        replace(_RUNTIME, model=partial(OAUTH_RUNTIME, allow_list=())),
        {"platform/version-forwarded": "answers as it does with no header"},
    ),
    platform_proof(
        "a bearer token for a SigV4 runtime",
        Deployed("agentcore", agentcore.runtime, caller=lambda _: Caller.bearing("a-token")),
        {"platform/authorizer": "takes SigV4, as its 403 to an anonymous call shows, and the"},
    ),
    platform_proof(
        "a caller who may not read the card",
        replace(_RUNTIME, before=[_CARD_DENIED]),
        {"platform/card-permission": "got HTTP 403"},
    ),
    platform_proof(
        "a card that names the container",
        replace(_RUNTIME, card_url=_AT_9000),
        {"platform/card-url": f'got "{_AT_9000}"'},
    ),
    platform_proof(
        "a session that is busy at first",
        replace(_RUNTIME, before=[failing(RuntimeFailure.SESSION_BUSY, 1, b"SendMessage")]),
    ),
    platform_proof(
        "a container that fails",
        replace(_RUNTIME, before=[failing(RuntimeFailure.CONTAINER_FAILED, 1, b"SendMessage")]),
        {"platform/runtime-errors": "HTTP 424, error -32055"},
    ),
    platform_proof(
        "tasks that end with their session",
        replace(_FRESH, app=_instance_a_session),
        {"platform/task-survives": "it is lost"},
    ),
    platform_proof(
        "new sessions that do not start",
        replace(_FRESH, app=partial(_instance_a_session, most=1)),
        {"platform/fresh-sessions": "error -32055", "platform/task-survives": "error -32055"},
    ),
    platform_proof(
        "a container with no timestamp", _container(lambda: {"status": "Healthy"}, _AT_9000)
    ),
    platform_proof(
        "a container with no /ping, on another port",
        _container(None),
        {"platform/ping": "got HTTP 404", "platform/container-port": "listen on port 9000"},
    ),
]
