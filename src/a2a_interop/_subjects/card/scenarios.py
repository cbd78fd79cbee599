"""A card as it was found, served and signed, and where it leads a client."""

import base64
import json
import re
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace
from functools import cached_property

import httpx

from a2a_interop._core import ANY_CARD, ANY_PAIR, CARD, Blocked, Need, Unsupported, scenario
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import Discovery, card_request, follow_redirects
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._stacks.manifest import Address
from a2a_interop._wire.card import (
    Interface,
    has_legacy_shape,
    interfaces_of,
    legacy_interfaces,
    listed_interfaces,
)
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, without_none
from a2a_interop._wire.protocol import CURRENT, LEGACY
from a2a_interop._wire.schema import Violation, violations

_MOST_INTERFACES = 200
_MOST_SIGNATURES = 8
_REDIRECTS = 3
_BASE64URL = re.compile(r"[A-Za-z0-9_-]+")


@dataclass(frozen=True)
class ServedCard:
    card: Json
    exchange: Exchange
    typed_url: str | None
    """Where the user pointed us, which may have redirected. None for a card on disk."""
    expected: dict[str, str] = field(default_factory=dict)
    """What the user says that its name and version are."""

    @cached_property
    def version(self) -> str:
        """The version whose shape it has."""
        return LEGACY if has_legacy_shape(self.card) else CURRENT

    @cached_property
    def violations(self) -> list[Violation]:
        return violations("AgentCard", self.card, self.version)

    @cached_property
    def listed(self) -> list[Interface]:
        return listed_interfaces(self.card)[:_MOST_INTERFACES]

    @cached_property
    def interfaces(self) -> list[Interface]:
        """Those that a client of either version reads."""
        return self.listed + legacy_interfaces(self.card)[:_MOST_INTERFACES]


@dataclass(frozen=True)
class Revalidation:
    etag: str
    matching: Exchange
    stale: Exchange
    """Asked with a tag that the server never gave."""


@scenario(Need.ADDRESS)
async def found_card(agent: Agent) -> Discovery:
    return agent.discovery


@scenario(ANY_CARD)
async def served_card(agent: Agent) -> ServedCard:
    wanted = {"name": agent.target.expect_name, "version": agent.target.expect_version}
    typed_url = None if agent.discovery.is_on_disk else agent.address
    return ServedCard(agent.card, agent.card_exchange, typed_url, without_none(wanted))


@scenario(CARD)
async def fetched_card(agent: Agent) -> ServedCard:
    """For the checks of how it is served, which a card on disk is not."""
    return await served_card(agent)


@scenario(CARD)
async def revalidation(agent: Agent) -> Revalidation:
    etag = agent.card_exchange.response_headers.get("etag")
    if not etag:
        raise Blocked("the card has no ETag", "card/caching")
    if not etag.isascii():
        raise Blocked("the card's ETag is not ASCII")

    async def ask(tag: str) -> Exchange:
        request = card_request(agent.access, agent.card_exchange.url, **{"If-None-Match": tag})
        return await agent.send(request)

    return Revalidation(etag, await ask(etag), await ask('"a2a-interop-stale"'))


def _from_base64url(text: str) -> bytes | None:
    """None unless it is in the URL alphabet with no padding, as RFC 7515 demands."""
    if not _BASE64URL.fullmatch(text) or len(text) % 4 == 1:
        return None
    return base64.urlsafe_b64decode(text + "==")


def json_object(data: bytes | None) -> Json | None:
    try:
        value = json.loads(data or b"")
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class Signature:
    label: str
    protected: str
    value: bytes | None
    header: Json | None
    """The protected header, if it can be read."""
    unprotected: Json

    def parameter(self, name: str) -> str:
        return as_text((self.unprotected | (self.header or {})).get(name))


@dataclass(frozen=True)
class SignedCard:
    served: ServedCard
    signatures: list[Signature]
    key_sets: dict[str, Exchange] = field(default_factory=dict)
    """By `jku`, for those on an origin that we may reach."""


@scenario(ANY_CARD)
async def signed_card(agent: Agent) -> SignedCard:
    if not agent.card.get("signatures"):
        raise Unsupported("the card is not signed")
    entries = as_objects(agent.card.get("signatures"))[:_MOST_SIGNATURES]
    signatures = [_read(index, entry) for index, entry in enumerate(entries)]
    return SignedCard(await served_card(agent), signatures)


@scenario(CARD)
async def signed_card_with_keys(agent: Agent) -> SignedCard:
    def get(url: httpx.URL) -> Awaitable[Exchange]:
        return agent.send(agent.access.http.build_request("GET", url))

    seen = await signed_card(agent)
    named = dict.fromkeys(each.parameter("jku") for each in seen.signatures)
    urls = filter(agent.access.allows, named)
    key_sets = {
        url: await follow_redirects(agent.access, httpx.URL(url), get, _REDIRECTS) for url in urls
    }
    return replace(seen, key_sets=key_sets)


def _read(index: int, entry: Json) -> Signature:
    protected = as_text(entry.get("protected"))
    return Signature(
        label=f"signatures[{index}]",
        protected=protected,
        value=_from_base64url(as_text(entry.get("signature"))),
        header=json_object(_from_base64url(protected)),
        unprotected=as_object(entry.get("header")),
    )


@dataclass(frozen=True)
class Routed:
    call: Call
    address: Address
    named_url: str
    """Where the server was told that callers reach it."""
    simulated: str | None


def urls_in_cards(call: Call) -> list[str]:
    """In those that the client fetched."""
    cards = (json_object(each.body) or {} for each in call.card_fetches)
    return [each.url for card in cards for each in interfaces_of(card)]


@scenario(ANY_PAIR)
async def routed_call(pair: Pair) -> Routed:
    server, call = pair.server, await pair.control()
    if not call.sends:
        await _require_a_usable_card(replace(pair, server=pair.deployment.servers[""]))
    return Routed(call, server.variant.address, server.public_url, server.simulated)


async def _require_a_usable_card(usual: Pair) -> None:
    """A client that sends nothing even where no address is amiss cannot show a fault of routing."""
    call, own = await usual.control(), usual.server.public_url.rstrip("/")
    if not call.sends and all(url.startswith(own) for url in urls_in_cards(call)):
        why = f"the client could not use the card, and got {call.received.describe()}"
        raise Blocked(why, by="call/answer")
