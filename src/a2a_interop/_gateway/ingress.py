"""Things that real gateways do to requests, each as ASGI middleware."""

import json
from collections.abc import Awaitable, Callable

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._gateway.listener import Ingress, replaying
from a2a_interop._wire.lenient import as_object, object_in
from a2a_interop._wire.protocol import CARD_PATH


def as_ingress(handle: Callable[[ASGIApp, Scope, Receive, Send], Awaitable[None]]) -> Ingress:
    """An ingress from a handler that is given the app behind it with each request."""

    def wrap(app: ASGIApp) -> ASGIApp:
        async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
            await handle(app, scope, receive, send)

        return middleware

    return wrap


def before_request(rule: Callable[[Scope], Response | None]) -> Ingress:
    """An ingress from a rule that may edit the request, or answer it in the server's place."""
    return as_ingress(lambda app, scope, receive, send: (rule(scope) or app)(scope, receive, send))


def with_body(rule: Callable[[Request, bytes], ASGIApp | None]) -> Ingress:
    """As `before_request`, for a rule that reads the request's body."""

    async def apply(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await request.body()
        await (rule(request, body) or app)(scope, replaying(body, receive), send)

    return as_ingress(apply)


def editing_body(edit: Callable[[Request, bytes], bytes]) -> Ingress:
    """`edit` gives the request's new body."""

    async def apply(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if (body := edit(request, await request.body())) != await request.body():
            MutableHeaders(scope=scope)["content-length"] = str(len(body))
        await app(scope, replaying(body, receive), send)

    return as_ingress(apply)


def setting_in_messages(key: str, value: Callable[[], str]) -> Ingress:
    """Sets a field of the message in each JSON-RPC request that has one."""

    def edit(_: Request, body: bytes) -> bytes:
        document = object_in(body)
        if not (message := as_object(as_object(document.get("params")).get("message"))):
            return body
        message[key] = value()
        return json.dumps(document).encode()

    return editing_body(edit)


def strip_header(name: str) -> Ingress:
    return before_request(lambda scope: MutableHeaders(scope=scope).__delitem__(name))


def set_header(name: str, value: str) -> Ingress:
    return before_request(lambda scope: MutableHeaders(scope=scope).__setitem__(name, value))


def mount_under(prefix: str) -> Ingress:
    def rule(scope: Scope) -> Response | None:
        encoded = prefix.encode()
        if not (scope["raw_path"] + b"/").startswith(encoded + b"/"):
            return JSONResponse({"error": "the gateway has no such route"}, 404)
        scope["raw_path"] = scope["raw_path"].removeprefix(encoded) or b"/"
        scope["path"] = scope["path"].removeprefix(prefix) or "/"
        return None

    return before_request(rule)


def require_bearer(token: str, *, public_card: bool = False, enforced: bool = True) -> Ingress:
    """`enforced=False` is an ingress whose credential was created and never switched on."""

    def rule(scope: Scope) -> Response | None:
        is_exempt = not enforced or (public_card and scope["path"].endswith(CARD_PATH))
        if is_exempt or Headers(scope=scope).get("authorization") == f"Bearer {token}":
            return None
        return JSONResponse({"error": "unauthorized"}, 401, {"www-authenticate": "Bearer"})

    return before_request(rule)


def readdress_card(old_origin: str, new_origin: str) -> Ingress:
    """Only for a hop on which the card's address is not under test."""

    async def handle(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        start: Message = {}
        body = bytearray()

        async def send_readdressed(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message)
                return
            body.extend(message.get("body", b""))
            if not message.get("more_body"):
                card = bytes(body).replace(old_origin.encode(), new_origin.encode())
                MutableHeaders(scope=start)["content-length"] = str(len(card))
                await send(start)
                await send({"type": "http.response.body", "body": card})

        await app(scope, receive, send_readdressed if scope["path"].endswith(CARD_PATH) else send)

    return as_ingress(handle)
