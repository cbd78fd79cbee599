"""Chooses which of a card's interfaces to call."""

from collections import Counter

from a2a_interop._wire.card import Interface, interfaces_of
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text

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
