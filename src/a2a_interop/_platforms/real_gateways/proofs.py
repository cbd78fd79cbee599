"""Proxies that differ from our gateway. Cloud Run's model stands in, so none needs a gateway."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import SCRIPTED_PAIR, Check, Scenario
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.responses import Buffered, limiting_bodies, rewriting
from a2a_interop._gateway.ingress import as_ingress, before_request, editing_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._peers.pair import Pair
from a2a_interop._platforms.real_gateways.checks import proxy_agrees, stream_flows
from a2a_interop._platforms.real_gateways.forwarding_checks import (
    error_forwarded,
    get_task,
    large_message,
    slow_reply,
)
from a2a_interop._platforms.real_gateways.forwarding_scenarios import watch_slow_reply
from a2a_interop._platforms.real_gateways.scenarios import watch_flow
from a2a_interop._subjects.hosting.staging import behind_profile
from a2a_interop._wire.protocol import VERSION_HEADER

_proxy = behind_profile("cloud-run")


@as_ingress
async def _buffering(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    kept: list[Message] = []

    async def keep(message: Message) -> None:
        kept.append(message)

    await app(scope, receive, keep)
    for message in kept:
        await send(message)


_BUFFERED = Scenario(lambda pair: watch_flow(pair, _buffering), SCRIPTED_PAIR)


def _failing_behind_a_proxy(scope: Scope) -> Response | None:
    is_proxied = scope["type"] == "http" and "x-forwarded-proto" in Headers(scope=scope)
    return Response(status_code=500) if is_proxied and scope["method"] == "POST" else None


def _timing_out(seconds: float) -> Ingress:
    """Answers 504 if the response has not begun by then, and otherwise ends it."""

    async def relay(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        begun: list[Message] = []

        async def note(message: Message) -> None:
            begun.append(message)
            await send(message)

        try:
            async with asyncio.timeout(seconds):
                await app(scope, receive, note)
        except TimeoutError:
            if begun:
                await send({"type": "http.response.body"})
            else:
                await Response(status_code=504)(scope, receive, send)

    return as_ingress(relay)


def _with_a_timeout(seconds: float, *modes: bool) -> list[Check[Any]]:
    def play(streaming: bool) -> Scenario[Any]:
        ingress = _timing_out(seconds)
        return Scenario(lambda pair: watch_slow_reply(pair, streaming, ingress), SCRIPTED_PAIR)

    return checks_on(list(map(play, modes)), slow_reply)


def _through(ingress: Ingress, check: Check[Any], case: str = "") -> list[Check[Any]]:
    """One scenario of the check, with `ingress` as a part of the proxy."""
    [scenario] = (each for each in check.on if each.case == case)

    async def play(pair: Pair) -> object:
        pair.server.front.upstream = ingress(pair.server.front.upstream)
        return await scenario(pair)

    return checks_on(replace(scenario, play=play), check)


@editing_body
def _getting_tasks_in_0_3(request: Request, body: bytes) -> bytes:
    if b'"GetTask"' in body:
        del MutableHeaders(scope=request.scope)[VERSION_HEADER]
    return body.replace(b'"GetTask"', b'"tasks/get"')


def _on_errors(edit: Callable[[Buffered], object]) -> Ingress:
    def apply(response: Buffered) -> None:
        if b'"error"' in response.body:
            edit(response)

    return rewriting(apply)


def _as_internal_error(response: Buffered) -> None:
    response.status = 500
    response.edit_documents(lambda document: document["error"].update(code=-32603, data=None))


def _as_nothing(response: Buffered) -> None:
    response.body = b""


def _reworded(response: Buffered) -> None:
    response.edit_documents(lambda document: document["error"].update(message="Upstream said no"))


PROOFS = [
    _proxy("a proxy that does as our gateway does", [proxy_agrees, stream_flows]),
    _proxy("a proxy that buffers", checks_on(_BUFFERED, stream_flows), "until the stream ended"),
    _proxy(
        "a proxy behind which the server differs",
        [proxy_agrees],
        "gave pass through our gateway, and fail through cloud-run",
        app=before_request(_failing_behind_a_proxy),
    ),
    _proxy("a proxy that passes everything on", [large_message, get_task, error_forwarded]),
    _proxy("a proxy that takes 3 MB", _through(limiting_bodies(3_000_000), large_message)),
    _proxy(
        "a proxy that takes 1 MB",
        _through(limiting_bodies(1_000_000), large_message),
        "and the gateway answered HTTP 413",
    ),
    _proxy("a proxy that waits a minute", _with_a_timeout(60, True)),
    _proxy("a proxy that waits 1 s for a reply", _with_a_timeout(1, False), "answered HTTP 504"),
    _proxy("a proxy that ends a stream at 1 s", _with_a_timeout(1, True), "cut the response short"),
    _proxy(
        "a proxy that asks for tasks in 0.3",
        _through(_getting_tasks_in_0_3, get_task),
        'sent it on as "tasks/get" with no A2A-Version',
    ),
    _proxy(
        "a proxy that rewords errors", _through(_on_errors(_reworded), error_forwarded, "message")
    ),
    _proxy(
        "a proxy that makes every error its own",
        _through(_on_errors(_as_internal_error), error_forwarded, "message"),
        "error -32001, got error -32603 under HTTP 500",
    ),
    _proxy(
        "a proxy that swallows a refused subscription",
        _through(_on_errors(_as_nothing), error_forwarded, "subscription"),
        "got an empty HTTP 200",
    ),
]
