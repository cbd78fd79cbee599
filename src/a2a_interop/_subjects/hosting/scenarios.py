"""Requests to a platform: to a real one's ingress, and through a model watched on both sides."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import httpx
from starlette.datastructures import MutableHeaders
from starlette.types import Scope

from a2a_interop._core import (
    ADDRESS,
    ANY_PAIR,
    CARD,
    Cell,
    Need,
    NotApplicable,
    Order,
    Unsupported,
    scenario,
)
from a2a_interop._core.cells import with_reference_client, with_reference_server
from a2a_interop._credentials.access import Access
from a2a_interop._credentials.tokens import claims_of
from a2a_interop._gateway.ingress import before_request
from a2a_interop._gateway.listener import Ingress, raw_target
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import platform_of
from a2a_interop._peers.discovery import Discovery
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Call, Pair, Traffic
from a2a_interop._peers.platform import Platform
from a2a_interop._reference.client import connect
from a2a_interop._stacks.manifest import Feature
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.scenarios import in_both_modes, plain_call
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._subjects.hosting.model import HostedServer, Model
from a2a_interop._wire.card import Interface, interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CARD_PATH, CURRENT, Binding, Operation

CREDENTIALS: tuple[Feature, ...] = ("credentials",)
_BROWSER = {"User-Agent": "Mozilla/5.0 (a2a-interop)", "Accept": "text/html"}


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


def require_platform(agent: Agent) -> None:
    """A container may be checked on its own, before it is deployed."""
    if not agent.platform.stands_before(agent.target):
        raise NotApplicable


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
    async with watching_beyond(pair, *beyond) as delivered:
        call = await pair.call(streaming=streaming, ingress=before, **settings)
    return HostedCall(call, Traffic(delivered))


@asynccontextmanager
async def watching_beyond(pair: Pair, *ingress: Ingress) -> AsyncIterator[list[Exchange]]:
    """Collects what the platform passes on to the server."""
    server = hosted_server_of(pair)
    # Only the models speak TLS or need a signature, so a scenario cannot name this need itself.
    if "tls" in server.call_settings and (reason := pair.client.lacks.get("targets")):
        raise Unsupported(f"the client {pair.client.name} lacks targets: {reason}")
    async with server.watched, server.container.watch(*ingress) as delivered:
        yield delivered
    await server.require_ready()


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
    is_real: bool


async def _hosted(pair: Pair, streaming: bool) -> Hosted:
    bare = without_platform(pair)
    direct = await plain_call(bare, streaming=streaming)
    server = hosted_server_of(pair)
    return Hosted(await as_owner(pair, streaming), direct, server.url, server.model, server.is_real)


@dataclass(frozen=True)
class AccessAttempts:
    owner: HostedCall
    strangers: dict[str, HostedCall]


def _card_as_the_owner(server: HostedServer) -> Ingress:
    """A client that is refused the card never calls, so that request is sent as the owner's."""
    owner = server.model.owner

    def authorize(scope: Scope) -> None:
        if scope["method"] == "GET":
            url = httpx.URL(server.front.origin).copy_with(raw_path=raw_target(scope))
            signature = owner.key.sign("GET", url, b"") if owner.key else {}
            MutableHeaders(scope=scope).update({**owner.headers, **signature})

    return before_request(authorize)


@scenario(ANY_PAIR, features=CREDENTIALS)
async def access_attempts(pair: Pair) -> AccessAttempts:
    server = hosted_server_of(pair)
    strangers = {
        who: await pass_through(
            pair, before=[_card_as_the_owner(server)], **server.settings_of(caller)
        )
        for who, caller in server.model.strangers.items()
    }
    return AccessAttempts(await as_owner(pair), strangers)


HOSTED = in_both_modes(_hosted, *CREDENTIALS, needs=ANY_PAIR)


@dataclass(frozen=True)
class IngressAccess:
    has_credential: bool
    expect_secured: bool
    card: Exchange
    own: Outcome
    """GetTask of a task that does not exist, as are the other outcomes."""
    anonymous: Outcome
    anonymous_card: Exchange
    browser: Exchange
    """The card again, asked for anonymously as a browser would."""
    other_audience: Outcome | None


def presented(headers: httpx.Headers) -> str:
    """What the platform reads. Cloud Run prefers a header of its own."""
    value: str = headers.get("x-serverless-authorization") or headers.get("authorization", "")
    return value


def audience_of(headers: httpx.Headers) -> object:
    return claims_of(presented(headers).partition(" ")[2]).get("aud")


def _interface(access: Access, discovery: Discovery) -> Interface:
    for each in interfaces_of(discovery.card or {}):
        if each.dialect and each.binding != Binding.GRPC and access.allows(each.url):
            return each
    return Interface(access.url.replace(CARD_PATH, "/"), Binding.JSONRPC, CURRENT)


async def _with_other_audience(access: Access, own: object) -> Access | None:
    for caller in (*access.invalid.values(), *(await access.spoiled()).values()):
        _, headers = await caller.grant("POST", access.url, b"")
        if audience_of(httpx.Headers(headers)) not in (None, own):
            return caller
    return None


@scenario(ADDRESS | Need.CALLS, order=Order.ALONE)
async def ingress_access(agent: Agent) -> IngressAccess:
    """It needs no card, since it may explain why there is none."""
    access, discovery = agent.access, agent.discovery
    require_platform(agent)
    if discovery.exchanges[0].status is None:
        raise NotApplicable
    interface = _interface(access, discovery)
    card = discovery.exchanges[-1 if discovery.card else 0]
    endpoint = Endpoint(agent, interface, "the ingress", connect(access, interface))

    async def get_task(caller: Access) -> Outcome:
        params = {"id": unknown_id()}
        return await endpoint.persist(Operation.GET_TASK, params, connect(caller, interface))

    async def get_card(headers: dict[str, str]) -> Exchange:
        request = access.anonymous.http.build_request("GET", card.url, headers=headers)
        return await agent.send(request, access.anonymous)

    own = await get_task(access)
    audience = audience_of(own.exchange.request_headers)
    other = await _with_other_audience(access, audience) if audience else None
    return IngressAccess(
        access.has_credential,
        access.settings.expect_secured,
        card,
        own,
        await get_task(access.anonymous),
        await get_card({}),
        await get_card(_BROWSER),
        await get_task(other) if other else None,
    )


@dataclass(frozen=True)
class HostedCard:
    served: ServedCard
    platform: Platform


@scenario(CARD, when=lambda cell: platform_of(cell).ends_tls)
async def hosted_card(agent: Agent) -> HostedCard:
    require_platform(agent)
    return HostedCard(await served_card(agent), agent.platform)
