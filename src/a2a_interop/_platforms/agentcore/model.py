"""Bedrock AgentCore Runtime, with the A2A protocol."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import quote

import httpx
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._gateway.ingress import as_ingress, before_request, with_body
from a2a_interop._gateway.listener import Ingress, raw_target, replaying
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._platforms.agentcore.runtime import (
    SESSION_HEADER,
    SESSION_ID_LENGTHS,
    RuntimeFailure,
    describe_own_error,
    failure_response,
)
from a2a_interop._platforms.agentcore.sigv4 import REGION, SigningKey
from a2a_interop._subjects.hosting.hosted_server import Issuer, modelled
from a2a_interop._subjects.hosting.model import ANSWERS, ONE_ANSWER, REFUSALS, Caller, Model
from a2a_interop._wire.protocol import CARD_PATH, EXTENSIONS_HEADER, VERSION_HEADER

_ARN = f"arn:aws:bedrock-agentcore:{REGION}:123456789012:runtime/interop-0000000000"
PATH = f"/runtimes/{quote(_ARN, safe='')}/invocations"
_ROUTES = {("POST", PATH): "/", ("POST", f"{PATH}/"): "/", ("GET", PATH + CARD_PATH): CARD_PATH}
CALLS_ONLY_THE_ROOT = True
_ALWAYS_FORWARDED = ("accept", "content-type", "content-length", SESSION_HEADER)
_ALLOW_LIST = (VERSION_HEADER, EXTENSIONS_HEADER)

_Authorizer = Callable[[Request, bytes], Response | None]


def _denial(message: str) -> Response:
    return JSONResponse({"message": message}, 403, {"x-amzn-errortype": "AccessDeniedException"})


def _by_signature(
    key: SigningKey, may_read_card: bool, request: Request, body: bytes
) -> Response | None:
    url = httpx.URL(str(request.base_url)).copy_with(raw_path=raw_target(request.scope))
    as_sent = httpx.Request(request.method, url, headers=request.headers.raw, content=body)
    if not key.has_signed(as_sent):
        return _denial("The request has no valid Signature Version 4")
    if request.method == "GET" and not may_read_card:
        return _denial("The caller is not authorized to perform: bedrock-agentcore:GetAgentCard")
    return None


def _by_token(issuer: Issuer, request: Request, _: bytes) -> Response | None:
    if issuer.accepts(request.headers.get("authorization", "")):
        return None
    metadata = f"{request.base_url}{PATH[1:]}/.well-known/oauth-protected-resource"
    challenge = {"www-authenticate": f'Bearer resource_metadata="{metadata}"'}
    return JSONResponse({"message": "The request has no valid bearer token"}, 401, challenge)


def _route(request: Request, body: bytes) -> Response | None:
    scope = request.scope
    path = _ROUTES.get((request.method, scope["raw_path"].decode("latin-1")))
    if path is None:
        return failure_response(RuntimeFailure.NOT_FOUND, body)
    session_id = MutableHeaders(scope=scope).setdefault(SESSION_HEADER, str(uuid.uuid4()))
    if len(session_id) not in SESSION_ID_LENGTHS:
        return failure_response(RuntimeFailure.VALIDATION, body)
    scope.update(path=path, raw_path=path.encode(), query_string=b"")
    return None


def _forwarding_only(names: Sequence[str]) -> Ingress:
    kept = {name.lower().encode() for name in names}
    return before_request(
        lambda scope: scope.update(headers=[each for each in scope["headers"] if each[0] in kept])
    )


@as_ingress
async def _answering_for_the_container(
    app: ASGIApp, scope: Scope, receive: Receive, send: Send
) -> None:
    """Names the session in each response, and replaces an HTTP error with -32055."""

    request = Request(scope, receive)
    body, has_failed = await request.body(), False

    async def relay(message: Message) -> None:
        nonlocal has_failed
        if message["type"] == "http.response.start":
            has_failed = message["status"] >= 400
            MutableHeaders(scope=message)[SESSION_HEADER] = request.headers[SESSION_HEADER]
        if not has_failed:
            await send(message)

    await app(scope, replaying(body, receive), relay)
    if has_failed:
        await failure_response(RuntimeFailure.CONTAINER_FAILED, body)(scope, receive, send)


def runtime(
    origin: str,
    *,
    oauth: bool = False,
    allow_list: Sequence[str] = _ALLOW_LIST,
    may_read_card: bool = True,
    own_host: str | None = None,
) -> Model:
    authorizer: _Authorizer
    if oauth:
        issuer = Issuer(origin)
        authorizer, owner = partial(_by_token, issuer), issuer.owner()
        strangers = issuer.strangers()
    else:
        key = SigningKey()
        authorizer, owner = partial(_by_signature, key, may_read_card), Caller(key=key)
        strangers = {"no credential": Caller(), "a wrong secret key": Caller(key=SigningKey())}
    ingress = (
        with_body(authorizer),
        with_body(_route),
        _forwarding_only([*_ALWAYS_FORWARDED, *allow_list]),
        _answering_for_the_container,
    )
    session = {SESSION_HEADER: str(uuid.uuid4())}
    return Model(ingress, owner, strangers, PATH, session, own_host, describe_own_error)


PROFILES = {
    "agentcore": modelled(
        "Behind a model of AgentCore Runtime as first deployed: SigV4, and no header allow-listed.",
        [*ANSWERS, "platform/ping*", "platform/container-port:", "platform/task-survives:"],
        partial(runtime, allow_list=()),
    ),
    "agentcore-allow-list": modelled(
        "Behind a model of AgentCore Runtime with SigV4, and A2A-Version allow-listed.",
        [
            *ANSWERS,
            *REFUSALS,
            "platform/session-pinned:*",
            "platform/error-kept:*",
            "platform/no-blind-retry:*",
        ],
        runtime,
    ),
    "agentcore-oauth": modelled(
        "Behind a model of AgentCore Runtime with OAuth, and A2A-Version allow-listed.",
        [*ONE_ANSWER, *REFUSALS],
        partial(runtime, oauth=True),
    ),
    "agentcore-invoke-only": modelled(
        "Behind a model of AgentCore Runtime whose caller lacks the permission GetAgentCard.",
        ONE_ANSWER,
        partial(runtime, may_read_card=False),
    ),
    "agentcore-local-url": modelled(
        "Behind a model of AgentCore Runtime with OAuth, and never told its invocation URL.",
        ONE_ANSWER,
        partial(runtime, oauth=True, own_host=LOOPBACK),
    ),
}
