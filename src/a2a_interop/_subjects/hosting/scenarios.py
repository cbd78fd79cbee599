"""Calls through a hosting platform's model, or a real proxy, watched on both of its sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import httpx
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core.check import Unsupported
from a2a_interop._core.scenario import Scenario
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._gateway.listener import Ingress, raw_target
from a2a_interop._peers.pair import Call, Pair, Traffic
from a2a_interop._platforms.agentcore.model import failure_response
from a2a_interop._platforms.agentcore.runtime import RuntimeFailure
from a2a_interop._stacks.manifest import Feature
from a2a_interop._subjects.hosting.hosted_server import HostedServer

_CREDENTIALS: tuple[Feature, ...] = ("credentials",)


@dataclass(frozen=True)
class HostedCall:
    call: Call
    delivered: Traffic
    """What the platform passed on to the server."""


def site_of(pair: Pair) -> HostedServer:
    assert isinstance(pair.site, HostedServer)
    return pair.site


def without_platform(pair: Pair) -> Pair:
    return replace(pair, site=pair.deployment.sites[""])


async def pass_through(
    pair: Pair,
    *,
    streaming: bool = False,
    before: Sequence[Ingress] = (),
    beyond: Sequence[Ingress] = (),
    **settings: Any,
) -> HostedCall:
    """`before` stands on the client's side of the platform, and `beyond` on the server's."""
    site = site_of(pair)
    # Only the models speak TLS or need a signature, so a scenario cannot name this need itself.
    if "tls" in site.call_settings and (reason := pair.client.lacks.get("targets")):
        raise Unsupported(f"the client {pair.client.name} lacks targets: {reason}")
    async with site.watched, site.container.watch(*beyond) as delivered:
        call = await pair.call(streaming=streaming, ingress=before, **settings)
    return HostedCall(call, Traffic(delivered))


async def as_owner(pair: Pair, streaming: bool = False) -> HostedCall:
    key = as_owner, pair.client, pair.site.variant, streaming
    return await pair.once(key, partial(pass_through, pair, streaming=streaming))


@dataclass(frozen=True)
class Hosted:
    hosted_call: HostedCall
    direct: Call
    """The same call with no platform in between."""
    url: str
    """Where callers reach the platform."""


async def _hosted(pair: Pair, streaming: bool) -> Hosted:
    bare = without_platform(pair)
    key = _hosted, pair.client, bare.site.variant
    direct = pair.once(key, partial(bare.call, streaming=True)) if streaming else bare.control()
    return Hosted(
        direct=await direct, hosted_call=await as_owner(pair, streaming), url=pair.site.url
    )


@dataclass(frozen=True)
class AccessAttempts:
    owner: HostedCall
    strangers: dict[str, HostedCall]


def _lending_the_card(site: HostedServer) -> Ingress:
    """A client that is refused the card never calls, so the owner vouches for that request."""
    owner = site.model.owner

    def vouch(scope: Scope) -> None:
        if scope["method"] == "GET":
            url = httpx.URL(site.front.origin).copy_with(raw_path=raw_target(scope))
            signature = owner.key.sign("GET", url, b"") if owner.key else {}
            MutableHeaders(scope=scope).update({**owner.headers, **signature})

    return before_request(vouch)


async def _try_access(pair: Pair) -> AccessAttempts:
    site = site_of(pair)
    strangers = {
        who: await pass_through(pair, before=[_lending_the_card(site)], **site.settings_of(caller))
        for who, caller in site.model.strangers.items()
    }
    return AccessAttempts(await as_owner(pair), strangers)


def _failing_with(failure: RuntimeFailure) -> Scenario[Call]:
    def rule(request: Request, body: bytes) -> Response | None:
        return failure_response(failure, body) if request.method == "POST" else None

    async def play(pair: Pair) -> Call:
        return (await pass_through(pair, before=[with_body(rule)])).call

    return Scenario(play, failure.name.lower().replace("_", "-"), _CREDENTIALS, any_agent=True)


def _losing_the_reply(app: ASGIApp) -> ASGIApp:
    """The server does the work, and the caller gets a gateway's timeout."""

    async def lose(message: Message) -> None: ...

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "POST":
            await app(scope, receive, lose)
            await Response(status_code=504)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return middleware


async def _with_reply_lost(pair: Pair) -> Call:
    return (await pass_through(pair, before=[_losing_the_reply])).call


HOSTED = [
    Scenario(partial(_hosted, streaming=False), "blocking", _CREDENTIALS, any_agent=True),
    Scenario(
        partial(_hosted, streaming=True), "streaming", ("streaming", *_CREDENTIALS), any_agent=True
    ),
]
ACCESS = Scenario(_try_access, needs=_CREDENTIALS, any_agent=True)
FAILURES = {failure: _failing_with(failure) for failure in RuntimeFailure}
NOT_TO_BE_RETRIED = [
    *(scenario for failure, scenario in FAILURES.items() if not failure.retry_reason),
    Scenario(_with_reply_lost, "reply-lost", _CREDENTIALS, any_agent=True),
]
