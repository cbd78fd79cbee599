"""Chooses which of a card's interfaces to call."""

from collections import Counter

from a2a_interop._config import Target
from a2a_interop._credentials.access import Access
from a2a_interop._credentials.origins import OriginRefused
from a2a_interop._peers.budget import Budget
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._platforms.agentcore.target import AgentCoreLine
from a2a_interop._reference.client import CannotConnect, ReferenceClient, connect
from a2a_interop._wire.card import Interface, interfaces_of
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.protocol import EXTENSIONS_HEADER, LEGACY, Binding

MOST_INTERFACES = 12
"""A card cannot make us send messages without end."""


def required_extensions(card: Json) -> list[str]:
    extensions = as_objects(as_object(card.get("capabilities")).get("extensions"))
    uris = [as_text(each.get("uri")) for each in extensions if each.get("required") is True]
    return [uri.strip() for uri in uris if uri.strip() and uri.isascii() and uri.isprintable()]


def named_interfaces(card: Json) -> dict[str, Interface]:
    """Each distinct interface, by its `case`: `JSONRPC 1.0`, and then `JSONRPC 1.0 #2`."""
    distinct: dict[object, Interface] = {}
    for each in interfaces_of(card):
        distinct.setdefault((each.url, each.dialect or each, each.tenant), each)
    named: dict[str, Interface] = {}
    counts: Counter[str] = Counter()
    for each in list(distinct.values())[:MOST_INTERFACES]:
        name = str(each.dialect or f"{each.binding[:80]} {each.version[:20]}".strip())
        counts[name] += 1
        named[name if counts[name] == 1 else f"{name} #{counts[name]}"] = each
    return named


def client_for(interface: Interface, card: Json, access: Access, timeout: float) -> ReferenceClient:
    """Raises CannotConnect for an interface that we cannot, or may not, call."""
    client = connect(access, interface, timeout)
    if client.dialect.binding is not Binding.GRPC and not access.allows(interface.url):
        raise CannotConnect(str(OriginRefused(interface.url)))
    if extensions := required_extensions(card):
        header = f"X-{EXTENSIONS_HEADER}" if client.dialect.version == LEGACY else EXTENSIONS_HEADER
        return client.with_headers({header: ",".join(extensions)})
    return client


def endpoints_of(card: Json, target: Target, access: Access, budget: Budget) -> list[Endpoint]:
    endpoints, kind = [], AgentCoreLine if target.platform == "agentcore" else Endpoint
    for case, interface in {} if target.card_only else named_interfaces(card).items():
        try:
            client = client_for(interface, card, access, target.exchange_timeout)
        except CannotConnect:
            continue  # The topic `unusable_interfaces` says why.
        endpoints.append(kind(interface, case, client, budget, target.prompts[0].text))
    return endpoints
