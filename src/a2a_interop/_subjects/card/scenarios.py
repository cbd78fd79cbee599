"""A card as it was found and served, and what a conditional request for it gets (§8.6)."""

from dataclasses import dataclass
from functools import cached_property

from a2a_interop._core import ADDRESS, CARD, Blocked, scenario
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import Discovery, card_request
from a2a_interop._wire.card import Interface, legacy_interfaces, listed_interfaces
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, without_none
from a2a_interop._wire.protocol import CURRENT, LEGACY
from a2a_interop._wire.schema import Violation, violations

_MOST_INTERFACES = 200


@dataclass(frozen=True)
class ServedCard:
    card: Json
    exchange: Exchange
    typed_url: str
    """Where the user pointed us, which may have redirected."""

    @cached_property
    def version(self) -> str:
        """A card for both versions counts as 1.0."""
        spellings = ("supportedInterfaces", "supported_interfaces", "SupportedInterfaces")
        is_current = any(self.card.get(key) is not None for key in spellings)
        return LEGACY if "url" in self.card and not is_current else CURRENT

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


@scenario(ADDRESS)
async def found_card(agent: Agent) -> Discovery:
    return agent.discovery


@scenario(CARD)
async def served_card(agent: Agent) -> ServedCard:
    return ServedCard(agent.card, agent.card_exchange, agent.access.url)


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


@dataclass(frozen=True)
class ExpectedCard:
    card: Json
    exchange: Exchange
    expected: dict[str, str]


@scenario(CARD)
async def expected_card(agent: Agent) -> ExpectedCard:
    wanted = {"name": agent.target.expect_name, "version": agent.target.expect_version}
    return ExpectedCard(agent.card, agent.card_exchange, without_none(wanted))
