"""Proofs of `check --platform`: the reference server behind our own model of each platform."""

import json
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, AlteredServer
from a2a_interop._faults.proof import Proof
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._gateway.listener import Ingress, Listener, behind
from a2a_interop._gateway.tls import open_tls_listener, trusted_root
from a2a_interop._kit.script import Script
from a2a_interop._platforms.agentcore import model as agentcore
from a2a_interop._platforms.agentcore.runtime import (
    PING_PATH,
    SESSION_HEADER,
    RuntimeFailure,
    failure_response,
)
from a2a_interop._platforms.cloud_run import model as cloud_run
from a2a_interop._platforms.container_apps import model as container_apps
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._subjects.hosting.model import Caller, Model
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, Dialect

_OTHER_AUDIENCE = "a token for another audience"
OAUTH_RUNTIME = partial(agentcore.runtime, oauth=True)


@dataclass(frozen=True)
class Deployed:
    """The reference server behind a model, over TLS."""

    platform: str
    model: Callable[[str], Model]
    dialects: Sequence[Dialect] = (JSONRPC,)
    card_url: str | None = None
    """What the card names, if not the platform's address."""
    app: Callable[[Callable[[], ASGIApp]], ASGIApp] = lambda instance: instance()
    before: Sequence[Ingress] = ()
    caller: Callable[[Model], Caller] = lambda model: model.owner
    target: Mapping[str, Any] = field(default_factory=dict)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[tuple[Listener, Model, Json]]:
        """Gives the platform's address, its model, and the keys of a target that reaches it."""
        async with open_tls_listener() as front:
            model = self.model(front.origin)
            url = f"{front.origin}{model.path}/"
            card = json.loads(json.dumps(build_card(self.card_url or url, self.dialects)))
            app = self.app(lambda: ReferenceApp(Agent(card, Script("secret"))))
            front.upstream = behind([*self.before, *model.ingress], app)
            with tempfile.TemporaryDirectory() as folder:
                yield front, model, {"url": url, **self._settings(model, Path(folder))}

    def _settings(self, model: Model, folder: Path) -> Json:
        def filed(name: str, text: str) -> Path:
            (folder / name).write_text(text)
            return folder / name

        def bearer(name: str, caller: Caller) -> Json:
            token = caller.headers["Authorization"].removeprefix("Bearer ")
            return {"bearer": {"file": filed(name, token)}}

        settings: Json = {"platform": self.platform, "ca_file": filed("ca", trusted_root())}
        if (caller := self.caller(model)).headers:
            settings["credential"] = bearer("token", caller)
        if other := model.strangers.get(_OTHER_AUDIENCE):
            settings["invalid_credentials"] = {_OTHER_AUDIENCE: bearer("other", other)}
        return {"timeout": 20, "prompts": "chunks please", **settings, **self.target}

    @asynccontextmanager
    async def as_target(self) -> AsyncIterator[Json]:
        async with self.serving() as (_, _, settings):
            yield settings


def platform_proof(
    name: str, peer: Deployed | AlteredServer, fails: Mapping[str, str] = {}
) -> Proof:
    """A broken deployment fails general checks too, which have proofs of their own."""
    platform = peer.platform if isinstance(peer, Deployed) else peer.target["platform"]
    return Proof(f"check {platform}: {name}", peer, fails, family="platform")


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


def _ignoring_audiences(origin: str) -> Model:
    model = cloud_run.service(origin)

    def swap(scope: Scope) -> None:
        headers = MutableHeaders(scope=scope)
        if (
            headers.get("authorization")
            == model.strangers[_OTHER_AUDIENCE].headers["Authorization"]
        ):
            headers.update(model.owner.headers)

    return replace(model, ingress=(before_request(swap), *model.ingress))


def _container(report: Callable[[], Json] | None, url: str | None = None) -> AlteredServer:
    def ping(scope: Scope) -> Response | None:
        return JSONResponse(report()) if report and scope["path"] == PING_PATH else None

    return AlteredServer(
        card=lambda card: url and card["supportedInterfaces"][0].update(url=url),
        app=before_request(ping),
        target={"platform": "agentcore", "card_only": True},
    )


def _for_gemini(*dialects: Dialect, card: Callable[[Json], object] | None = None) -> AlteredServer:
    return AlteredServer(
        dialects, card=card, target={"platform": "gemini-enterprise", "card_only": True}
    )


_RUNTIME = Deployed("agentcore", OAUTH_RUNTIME)
_FRESH = replace(_RUNTIME, target={"fresh_sessions": 2})
_SERVICE = Deployed("cloud-run", cloud_run.service)
_AT_9000 = "http://localhost:9000/"
_CARD_DENIED = before_request(
    lambda scope: Response(status_code=403) if scope["method"] == "GET" else None
)


def _app(**settings: Any) -> Deployed:
    return Deployed("container-apps", partial(container_apps.app, **settings))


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
    platform_proof("a sound service", _SERVICE),
    platform_proof(
        "a card that names the bind address",
        replace(_SERVICE, card_url="http://0.0.0.0:8080/"),
        {"platform/card-url": "0.0.0.0"},
    ),
    platform_proof(
        "a token for another service",
        replace(_SERVICE, caller=lambda model: model.strangers[_OTHER_AUDIENCE]),
        {"platform/id-token": 'got HTTP 401: its audience is "https://another-audience.invalid"'},
    ),
    platform_proof(
        "an access token",
        replace(_SERVICE, caller=lambda _: Caller.bearing("an-access-token")),
        {"platform/id-token": "it is no ID token"},
    ),
    platform_proof(
        "a service that reads no audience",
        replace(_SERVICE, model=_ignoring_audiences),
        {"platform/wrong-audience": "it got in"},
    ),
    platform_proof("Return403", _app(action="Return403")),
    platform_proof("RedirectToLoginPage", _app(action="RedirectToLoginPage")),
    platform_proof("a public card", _app(excluded_paths=[CARD_PATH])),
    platform_proof(
        "not enforced", _app(enforced=False), {"platform/ingress-enforced": "not switched on"}
    ),
    platform_proof(
        "/ excluded", _app(excluded_paths=["/"]), {"platform/ingress-enforced": "is excluded"}
    ),
    platform_proof("a card of both versions", _for_gemini(JSONRPC, JSONRPC_0_3)),
    platform_proof(
        "a card of 1.0 alone",
        _for_gemini(JSONRPC),
        {"platform/gemini-card": "top-level url and protocolVersion"},
    ),
    platform_proof(
        "a 0.3 card with no skills",
        _for_gemini(JSONRPC_0_3, card=lambda card: card.pop("skills")),
        {"platform/gemini-card": "skills"},
    ),
]
