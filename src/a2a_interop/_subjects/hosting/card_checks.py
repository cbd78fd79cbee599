"""What a platform needs of the card of an agent that it hosts, or calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from a2a_interop._core.check import INTEROP, Blocked, Finding, Note, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._platforms.agentcore.runtime import INVOCATION_PATH
from a2a_interop._subjects.card.address_checks import Reach, reach_of
from a2a_interop._text import quote
from a2a_interop._wire.card import declares, interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.protocol import LEGACY, Binding
from a2a_interop._wire.schema import violations


@dataclass(frozen=True)
class HostedCard:
    card: Json
    exchange: Exchange


def _runtime_in(url: str) -> str | None:
    match = INVOCATION_PATH.search(url.partition("?")[0])
    return match and unquote(match[0])


def _leads_to_the_platform(url: str, card_url: str) -> bool:
    origin = Origin.of(url)
    if origin == Origin.of(card_url):
        return _runtime_in(url) == _runtime_in(card_url)
    # A custom domain, or a gateway, may stand before the platform.
    return origin is not None and origin.scheme == "https" and reach_of(origin.host) is Reach.PUBLIC


@check(
    "platform/card-url",
    level=INTEROP,
    spec="8.3.2",
    fix="Tell the server the URL that callers dial. bedrock-agentcore reads AGENTCORE_RUNTIME_URL.",
)
def card_url(seen: HostedCard) -> Iterator[Finding | Note]:
    """The card names the platform's https address, and not the container's own.

    The platform ends TLS, and AgentCore removes a path too, so the container cannot work it out.
    """
    served_at = seen.exchange.url
    urls = [each.url for each in interfaces_of(seen.card) if each.binding != Binding.GRPC]
    if not served_at.startswith("https://"):
        raise Blocked("the platform serves https, and this address is plain http")
    if not urls:
        raise Blocked("the card declares no HTTP interface")
    for url in urls:
        if not _leads_to_the_platform(url, served_at):
            base = served_at.partition("/.well-known/")[0]
            yield Finding(f"expected {base} in the card, got {quote(url)}", [seen.exchange])
    yield Note(f"the card names {quote(urls[0])}")


@check(
    "platform/gemini-card",
    level=INTEROP,
    spec="",
    fix="Switch on the SDK's 0.3 compatibility, and list a 0.3 JSON-RPC interface in the card.",
)
def gemini_card(seen: HostedCard) -> Iterator[Finding | Note]:
    """The card has the 0.3 shape that Gemini Enterprise needs to register an agent.

    That is a top-level url and protocolVersion. The fields of 1.0 may stand beside them.
    """
    card, version = seen.card, as_text(seen.card.get("protocolVersion"))
    if missing := [name for name in ("url", "protocolVersion") if not as_text(card.get(name))]:
        yield Finding(f"expected a top-level {' and '.join(missing)}, got none", [seen.exchange])
    elif not version.startswith("0."):
        yield Finding(f"expected protocolVersion 0.3, got {quote(version)}", [seen.exchange])
    else:
        for violation in violations("AgentCard", card, LEGACY):
            yield Finding(f"as a 0.3 card: {violation}", [seen.exchange])
    streams = "declares" if declares(card, "streaming") else "does not declare"
    yield Note(f"the card has the 0.3 shape, and {streams} streaming")
