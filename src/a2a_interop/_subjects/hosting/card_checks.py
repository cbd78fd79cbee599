"""What a platform needs of the card of an agent that it hosts."""

from collections.abc import Iterator
from dataclasses import dataclass

from a2a_interop._core import CARD, INTEROP, Blocked, Finding, NotApplicable, Note, check, scenario
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import platform_of
from a2a_interop._peers.platform import Platform
from a2a_interop._subjects.card.address_checks import Reach, reach_of
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._text import quote
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.protocol import Binding


@dataclass(frozen=True)
class HostedCard:
    served: ServedCard
    platform: Platform


@scenario(CARD, when=lambda cell: platform_of(cell).ends_tls)
async def hosted_card(agent: Agent) -> HostedCard:
    if not agent.platform.stands_before(agent.target):
        raise NotApplicable
    return HostedCard(await served_card(agent), agent.platform)


def _leads_to_the_platform(url: str, card_url: str, platform: Platform) -> bool:
    origin = Origin.of(url)
    if origin == Origin.of(card_url):
        return platform.service_in(url) == platform.service_in(card_url)
    # A custom domain, or a gateway, may stand before the platform.
    return origin is not None and origin.scheme == "https" and reach_of(origin.host) is Reach.PUBLIC


@check(
    "platform/card-url",
    on=hosted_card,
    level=INTEROP,
    spec="8.3.2",
    fix="Tell the server the URL that callers dial. bedrock-agentcore reads AGENTCORE_RUNTIME_URL.",
)
def card_url(hosted: HostedCard) -> Iterator[Finding | Note]:
    """The card names the platform's https address, and not the container's own.

    The platform ends TLS, and AgentCore removes a path too, so the container cannot work it out.
    """
    seen = hosted.served
    served_at = seen.exchange.url
    urls = [each.url for each in interfaces_of(seen.card) if each.binding != Binding.GRPC]
    if not served_at.startswith("https://"):
        raise Blocked("the platform serves https, and this address is plain http")
    if not urls:
        raise Blocked("the card declares no HTTP interface")
    for url in urls:
        if not _leads_to_the_platform(url, served_at, hosted.platform):
            base = served_at.partition("/.well-known/")[0]
            yield Finding(f"expected {base} in the card, got {quote(url)}", [seen.exchange])
    yield Note(f"the card names {quote(urls[0])}")
