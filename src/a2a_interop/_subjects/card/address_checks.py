"""Whether a caller can use the addresses in a card.

An address in a card is judged without being dialled. It fails only the first rule that it meets.
"""

import re
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address

import httpx

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    NotApplicable,
    Remarks,
    check,
)
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.discovery import under_the_cards_name
from a2a_interop._results import FailureKind, Level
from a2a_interop._subjects.card.content_checks import found
from a2a_interop._subjects.card.interface_checks import TEMPLATE, meant_by
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._text import quote
from a2a_interop._wire.card import Interface
from a2a_interop._wire.grpc import GrpcAddress
from a2a_interop._wire.protocol import LEGACY, Binding

_INTERNAL_SUFFIXES = (".local", ".internal", ".localdomain", ".lan", ".home.arpa", ".svc", ".test")
_WEB_SCHEMES = ("http://", "https://", "ws://", "wss://")
_SOCKET_SCHEMES = {"ws": "http", "wss": "https"}
_PLACEHOLDER = re.compile(
    r"(?i:(todo|tbd|fixme)([: ] .*)?|(change|replace)[-_ ]?me|placeholder|string|url|none|null"
    r"|undefined|n/a|x{3,}|\.{3}|\s*)"
    # Only in capitals, since a service may well be called todo.
    r"|(\w+://)?(TODO|TBD|FIXME)([:/].*)?"
)


class Reach(Enum):
    WILDCARD = "a wildcard that a server listens on"
    LOOPBACK = "a loopback address"
    PRIVATE = "a private address or internal name"
    PUBLIC = "a public address"


def reach_of(host: str) -> Reach:
    host = host.rstrip(".")
    address = _ip_of(host)
    if address is None:
        if host == "localhost" or host.endswith(".localhost"):
            return Reach.LOOPBACK
        is_internal = "." not in host or host.endswith(_INTERNAL_SUFFIXES)
        return Reach.PRIVATE if is_internal else Reach.PUBLIC
    if address.is_unspecified:
        return Reach.WILDCARD
    if address.is_loopback:
        return Reach.LOOPBACK
    return Reach.PUBLIC if address.is_global else Reach.PRIVATE


def _ip_of(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        address = ip_address(host)
        return getattr(address, "ipv4_mapped", None) or address
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # Short forms such as 127.1.
    return None


@dataclass(frozen=True)
class _Address:
    interface: Interface
    seen: ServedCard

    @cached_property
    def binding(self) -> Binding | None:
        """The one that was meant, however it is spelt. None for a custom binding."""
        return meant_by(self.interface.binding)

    @property
    def is_http(self) -> bool:
        return self.binding in (Binding.JSONRPC, Binding.REST)

    @cached_property
    def origin(self) -> Origin | None:
        """Over gRPC and WebSocket too, the scheme is https or http."""
        if self.binding is Binding.GRPC:
            address = GrpcAddress.of(self.interface.url)
            if address is None:
                return None
            scheme = "https" if address.uses_tls(self.seen.exchange.url) else "http"
            return Origin(scheme, address.host, address.port)
        scheme, mark, rest = self.interface.url.partition("://")
        if self.binding is None:
            scheme = _SOCKET_SCHEMES.get(scheme, scheme)
        return Origin.of(scheme + mark + rest)

    @cached_property
    def reach(self) -> Reach | None:
        if self.origin:
            return reach_of(self.origin.host)
        _, mark, rest = self.interface.url.partition("://")
        origin = Origin.of(f"http://{rest}") if mark else None
        # Under a custom scheme a bare word may be a queue, and no internal host.
        reach = origin and reach_of(origin.host)
        return reach if reach in (Reach.WILDCARD, Reach.LOOPBACK) else None

    @cached_property
    def card(self) -> Origin | None:
        """Where the card came from. None for one on disk."""
        return Origin.of(self.seen.exchange.url) if self.seen.typed_url else None

    @property
    def shown(self) -> str:
        return quote(self.interface.url)

    def finding(
        self, message: str, level: Level | None = None, formerly: str | None = None
    ) -> Finding:
        return found(self.seen, message, FailureKind.TRANSPORT, level=level, formerly=formerly)


def _malformed(address: _Address) -> Finding | None:
    url, origin = address.interface.url, address.origin
    # A custom binding defines its own addresses, but not what an http or ws URL looks like.
    has_known_form = address.binding or url.startswith(_WEB_SCHEMES)
    is_whole = origin and 0 < origin.port < 65536 and not any(map(str.isspace, url))
    if has_known_form and not is_whole:
        form = "an absolute http or https URL" if address.is_http else "host:port or a URL"
        expected = f"{form} for {address.binding}" if address.binding else "a whole URL"
        return address.finding(f"expected {expected}, got {address.shown}")
    if TEMPLATE.search(url) if address.binding else TEMPLATE.fullmatch(url) or "${" in url:
        return address.finding(f"expected an address, got the template {address.shown}")
    if _PLACEHOLDER.fullmatch(url):
        return address.finding(f"expected an address, got the placeholder {address.shown}")
    if address.is_http and httpx.URL(url).password:
        message = f"expected no password in the address of the interface at {origin}"
        return address.finding(message, INTEROP)
    return None


def _out_of_reach(address: _Address) -> Finding | None:
    reach = address.reach
    card_reach = address.card and reach_of(address.card.host)
    if reach is Reach.WILDCARD or (
        reach is Reach.LOOPBACK and card_reach in (Reach.PRIVATE, Reach.PUBLIC)
    ):
        level = MUST
    elif reach is Reach.PRIVATE and card_reach is Reach.PUBLIC:
        level = INTEROP  # It may be accurate for callers inside.
    else:
        return None
    callers = f"callers of {address.card}" if address.card else "callers"
    message = f"expected an address that {callers} can use, got {address.shown}, {reach.value}"
    return address.finding(message, level)


def _downgraded(address: _Address) -> Finding | None:
    origin, card = address.origin, address.card
    if origin is None or card is None or (card.scheme, origin.scheme) != ("https", "http"):
        return None
    is_production = Reach.PUBLIC in (reach_of(card.host), reach_of(origin.host))
    message = f"expected TLS in a card served over https, got {address.shown}"
    return address.finding(message, MUST if is_production else INTEROP)


def _elsewhere(address: _Address) -> Finding | None:
    origin, card = address.origin, address.card
    if not address.is_http or origin is None or card is None:
        return None
    if origin in (card, Origin.of(address.seen.typed_url or "")):
        return None
    message = f"expected an interface on the card's origin {card}, got {address.shown}"
    if under_the_cards_name(address.interface.url, str(card)):
        return address.finding(f"{message}, another name for this machine", SHOULD, message)
    if (origin.scheme, origin.host) == (card.scheme, card.host):
        message += f"; port {origin.port} may be the container's and not the published one"
    return address.finding(message)


def _in_plain_text(address: _Address) -> Finding | None:
    origin = address.origin
    if origin is None or origin.scheme == "https" or reach_of(origin.host) is not Reach.PUBLIC:
        return None
    if address.binding is Binding.GRPC and "://" not in address.interface.url:
        return None  # host:port does not say.
    return address.finding(f"expected TLS on a public address, got {address.shown}")


_RULES: dict[str, Callable[[_Address], Finding | None]] = {
    "card/address-form": _malformed,
    "card/address-reach": _out_of_reach,
    "card/https-downgrade": _downgraded,
    "card/same-origin": _elsewhere,
    "card/tls": _in_plain_text,
}
_ABOUT_THE_CARDS_ORIGIN = ("card/https-downgrade", "card/same-origin")


def _addresses(seen: ServedCard) -> list[_Address]:
    """Without the missing ones, which `card/shape` reports. In 0.3 an empty one has its shape."""
    is_blank = seen.version == LEGACY and seen.card["url"] == ""
    return [_Address(each, seen) for each in seen.interfaces if each.url or is_blank]


def _judge(seen: ServedCard, check_id: str) -> Remarks:
    if seen.typed_url is None and check_id in _ABOUT_THE_CARDS_ORIGIN:
        raise NotApplicable
    earlier = list(_RULES)[: list(_RULES).index(check_id)]
    judged, cause = False, None
    for address in _addresses(seen):
        if failed := next((name for name in earlier if _RULES[name](address)), None):
            cause = cause or failed
            continue
        judged = True
        if finding := _RULES[check_id](address):
            yield finding
    if not judged:
        raise Blocked("the card has no usable address", cause)


@check("card/address-form", on=served_card, level=MUST, spec="4.4.6")
def address_form(seen: ServedCard) -> Remarks:
    """Each interface has a complete address.

    A custom binding may have any form of address but a placeholder. A password in an address is
    `interop`, since §14.3 only advises against it.

    Fix: Give an absolute URL, or host:port for gRPC, with no credential or variable left in it.
    """
    return _judge(seen, "card/address-form")


@check("card/address-reach", on=served_card, level=MUST, spec="8.3.1")
def address_reach(seen: ServedCard) -> Remarks:
    """Whoever can fetch the card can reach the hosts that it names.

    A wildcard such as 0.0.0.0 always fails. Loopback fails on a card from another machine. A
    private address or internal name on a card from a public one is `interop`. On disk, a card that
    names either is blocked, since it depends on where the card will be served.

    Fix: Build the card from a setting that holds the public URL, not from the listening address.
    """
    findings = list(_judge(seen, "card/address-reach"))
    yield from findings
    for each in () if findings or seen.typed_url else _addresses(seen):
        if each.reach and each.reach is not Reach.PUBLIC:
            raise Blocked(
                f"{each.shown} is {each.reach.value}, so check the card where it is served"
            )


@check("card/https-downgrade", on=served_card, level=MUST, spec="7.1")
def https_downgrade(seen: ServedCard) -> Remarks:
    """A card that is served over https names no interface without TLS.

    Off the public internet an agent is not taken to be in production, and this is `interop`.

    Fix: Put the external https URL in the card. Behind a proxy the server itself sees only http.
    """
    return _judge(seen, "card/https-downgrade")


@check("card/same-origin", on=served_card, level=INTEROP, spec="8.3.1")
def same_origin(seen: ServedCard) -> Remarks:
    """Each HTTP interface is on the card's own origin.

    Another origin is legal, but Google ADK's client refuses it. This does not apply to gRPC.
    Another name for the same machine and port, such as localhost for 127.0.0.1, is a `should`, and
    the interface is called at the address that you gave.

    Fix: Name in the card the scheme, host and port at which callers fetch it.
    """
    return _judge(seen, "card/same-origin")


@check("card/tls", on=served_card, level=MUST, spec="7.1")
def tls(seen: ServedCard) -> Remarks:
    """An interface on a public address uses TLS.

    An agent on loopback or a private network is not taken to be in production.

    Fix: Serve the agent over https, and say so in the card.
    """
    return _judge(seen, "card/tls")
