"""Tries a hosting platform's ingress with requests that cost no message and need no card."""

from dataclasses import dataclass

import httpx

from a2a_interop._core import ADDRESS, Need, NotApplicable, Order, scenario
from a2a_interop._credentials.access import Access
from a2a_interop._credentials.tokens import claims_of
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import Discovery
from a2a_interop._reference.client import connect
from a2a_interop._reference.http import perform
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._wire.card import Interface, interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CARD_PATH, CURRENT, Binding, Operation

_BROWSER = {"User-Agent": "Mozilla/5.0 (a2a-interop)", "Accept": "text/html"}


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


def _endpoint(access: Access, discovery: Discovery) -> Interface:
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
    access, discovery, timeout = agent.access, agent.discovery, agent.target.exchange_timeout
    if not agent.platform.stands_before(agent.target) or discovery.exchanges[0].status is None:
        raise NotApplicable
    endpoint, card = _endpoint(access, discovery), discovery.exchanges[-1 if discovery.card else 0]

    async def get_task(caller: Access) -> Outcome:
        client = connect(caller, endpoint, timeout)
        return await client.call(Operation.GET_TASK, {"id": unknown_id()})

    async def get_card(headers: dict[str, str]) -> Exchange:
        http = access.anonymous.http
        return await perform(http, http.build_request("GET", card.url, headers=headers), timeout)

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
