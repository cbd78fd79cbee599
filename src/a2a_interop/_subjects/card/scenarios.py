"""A card as it was served, and what its server does with a conditional request (§8.6)."""

from dataclasses import dataclass
from functools import cached_property

from a2a_interop._credentials.access import Access
from a2a_interop._reference.http import perform
from a2a_interop._wire.card import Interface, legacy_interfaces, listed_interfaces
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, LEGACY, VERSION_HEADER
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


async def revalidate(access: Access, first: Exchange, etag: str, timeout: float) -> Revalidation:
    async def ask(tag: str) -> Exchange:
        headers = {"Accept": "application/json", VERSION_HEADER: CURRENT, "If-None-Match": tag}
        request = access.http.build_request("GET", first.url, headers=headers)
        return await perform(access.http, request, timeout)

    return Revalidation(etag, await ask(etag), await ask('"a2a-interop-stale"'))
