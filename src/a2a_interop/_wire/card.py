"""Reads an agent card of either protocol version, whatever its faults."""

from dataclasses import dataclass

from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.protocol import (
    CURRENT,
    EARLY,
    LEGACY,
    Binding,
    Dialect,
    major_minor,
    spoken_as,
)

_CURRENT_SPELLINGS = ("supportedInterfaces", "supported_interfaces", "SupportedInterfaces")
_LATER_FIELDS = ("preferredTransport", "additionalInterfaces", "signatures")


@dataclass(frozen=True)
class Interface:
    url: str
    binding: str
    version: str
    tenant: str = ""

    @property
    def dialect(self) -> Dialect | None:
        """None if the binding or version is not one that we speak.

        An interface that names no version is called in 1.0, as a2a-sdk's client calls it.
        """
        if self.binding in list(Binding) and (version := spoken_as(self.version or CURRENT)):
            return Dialect(Binding(self.binding), version, major_minor(self.version))
        return None


def has_legacy_shape(card: Json) -> bool:
    """A card for both versions counts as 1.0."""
    return "url" in card and all(card.get(key) is None for key in _CURRENT_SPELLINGS)


def is_early(card: Json) -> bool:
    """A card for 0.2. That version gained protocolVersion only with 0.2.5."""
    if not has_legacy_shape(card):
        return False
    if card.get("protocolVersion") is None:
        return all(card.get(key) is None for key in _LATER_FIELDS)
    return major_minor(as_text(card["protocolVersion"])) == EARLY


def interfaces_of(card: Json) -> list[Interface]:
    """In order of preference, and last any that a card of both versions shows only to 0.3."""
    listed = listed_interfaces(card)
    if not listed:
        return legacy_interfaces(card)
    if major_minor(as_text(card.get("protocolVersion"))) != LEGACY:
        return listed
    known = {(each.url.rstrip("/"), each.dialect) for each in listed}
    return listed + [
        each
        for each in legacy_interfaces(card)
        if (each.url.rstrip("/"), each.dialect) not in known
    ]


def listed_interfaces(card: Json) -> list[Interface]:
    """Those that a 1.0 client reads."""
    return [
        Interface(
            url=as_text(entry.get("url")),
            binding=as_text(entry.get("protocolBinding")),
            version=as_text(entry.get("protocolVersion")),
            tenant=as_text(entry.get("tenant")),
        )
        for entry in as_objects(card.get("supportedInterfaces"))
    ]


def legacy_interfaces(card: Json) -> list[Interface]:
    """Those that a 0.3 client reads."""
    if card.get("url") is None:
        return []
    version = as_text(card.get("protocolVersion")) or (EARLY if is_early(card) else LEGACY)
    preferred = {"url": card["url"], "transport": card.get("preferredTransport") or Binding.JSONRPC}
    entries = [preferred, *as_objects(card.get("additionalInterfaces"))]
    # 0.3 cards repeat the preferred interface among the additional ones.
    return list(
        dict.fromkeys(
            Interface(as_text(entry.get("url")), as_text(entry.get("transport")), version)
            for entry in entries
        )
    )


def declares(card: Json, capability: str) -> bool:
    if capability == "extendedAgentCard" and card.get("supportsAuthenticatedExtendedCard") is True:
        return not is_early(card)  # In 0.2 it is a document at an address, and no operation.
    return as_object(card.get("capabilities")).get(capability) is True
