"""Calls through a hosting platform's model, or a real proxy, watched on both of its sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import httpx
from starlette.datastructures import MutableHeaders
from starlette.types import Scope

from a2a_interop._core import (
    ANY_PAIR,
    Cell,
    Scenario,
    Unsupported,
    scenario,
    with_reference_client,
    with_reference_server,
)
from a2a_interop._gateway.ingress import before_request
from a2a_interop._gateway.listener import Ingress, raw_target
from a2a_interop._peers.pair import Call, Pair, Traffic
from a2a_interop._stacks.manifest import Feature
from a2a_interop._subjects.calls.driver_operations import plain_call
from a2a_interop._subjects.hosting.model import HostedServer, Model

CREDENTIALS: tuple[Feature, ...] = ("credentials",)


@dataclass(frozen=True)
class HostedCall:
    call: Call
    delivered: Traffic
    """What the platform passed on to the server."""


def on_a_platform(cell: Cell) -> bool:
    return cell.server.platform is not None


def tries_the_server(cell: Cell) -> bool:
    """Where no client could change the verdict, the reference is enough."""
    return on_a_platform(cell) and with_reference_client(cell)


def tries_the_client(cell: Cell) -> bool:
    return on_a_platform(cell) and with_reference_server(cell)


def hosted_server_of(pair: Pair) -> HostedServer:
    assert isinstance(pair.server, HostedServer)
    return pair.server


def without_platform(pair: Pair) -> Pair:
    return replace(pair, server=pair.deployment.servers[""])


async def pass_through(
    pair: Pair,
    *,
    streaming: bool = False,
    before: Sequence[Ingress] = (),
    beyond: Sequence[Ingress] = (),
    **settings: Any,
) -> HostedCall:
    """`before` stands on the client's side of the platform, and `beyond` on the server's."""
    server = hosted_server_of(pair)
    # Only the models speak TLS or need a signature, so a scenario cannot name this need itself.
    if "tls" in server.call_settings and (reason := pair.client.lacks.get("targets")):
        raise Unsupported(f"the client {pair.client.name} lacks targets: {reason}")
    async with server.watched, server.container.watch(*beyond) as delivered:
        call = await pair.call(streaming=streaming, ingress=before, **settings)
    return HostedCall(call, Traffic(delivered))


async def as_owner(pair: Pair, streaming: bool = False) -> HostedCall:
    return await pair.once((as_owner, streaming), partial(pass_through, pair, streaming=streaming))


@dataclass(frozen=True)
class Hosted:
    hosted_call: HostedCall
    direct: Call
    """The same call with no platform in between."""
    url: str
    """Where callers reach the platform."""
    model: Model


async def _hosted(pair: Pair, streaming: bool) -> Hosted:
    bare = without_platform(pair)
    direct = await plain_call(bare, streaming=streaming)
    return Hosted(
        await as_owner(pair, streaming), direct, pair.server.url, hosted_server_of(pair).model
    )


@dataclass(frozen=True)
class AccessAttempts:
    owner: HostedCall
    strangers: dict[str, HostedCall]


def _lending_the_card(server: HostedServer) -> Ingress:
    """A client that is refused the card never calls, so the owner vouches for that request."""
    owner = server.model.owner

    def vouch(scope: Scope) -> None:
        if scope["method"] == "GET":
            url = httpx.URL(server.front.origin).copy_with(raw_path=raw_target(scope))
            signature = owner.key.sign("GET", url, b"") if owner.key else {}
            MutableHeaders(scope=scope).update({**owner.headers, **signature})

    return before_request(vouch)


@scenario(ANY_PAIR, features=CREDENTIALS)
async def access_attempts(pair: Pair) -> AccessAttempts:
    server = hosted_server_of(pair)
    strangers = {
        who: await pass_through(
            pair, before=[_lending_the_card(server)], **server.settings_of(caller)
        )
        for who, caller in server.model.strangers.items()
    }
    return AccessAttempts(await as_owner(pair), strangers)


HOSTED = [
    Scenario(partial(_hosted, streaming=False), ANY_PAIR, "blocking", CREDENTIALS),
    Scenario(partial(_hosted, streaming=True), ANY_PAIR, "streaming", ("streaming", *CREDENTIALS)),
]
