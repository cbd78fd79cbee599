"""Whether a caller can use the addresses in a card, and whether a client does.

An address in a card is judged without being dialled. It fails only the first rule that it meets.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

import httpx

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.card.content_checks import found
from a2a_interop._subjects.card.interface_checks import TEMPLATE
from a2a_interop._subjects.card.scenarios import Routed, ServedCard, routed_call, served_card
from a2a_interop._subjects.diagnosis import failure_kind
from a2a_interop._text import quote
from a2a_interop._wire.card import Interface
from a2a_interop._wire.grpc import GrpcAddress
from a2a_interop._wire.protocol import Binding

_INTERNAL_SUFFIXES = (".local", ".internal", ".localdomain", ".lan", ".home.arpa", ".svc", ".test")
_SOCKET_SCHEMES = {"ws": "http", "wss": "https"}
_CARDS = {
    "public": "its public URL",
    "prefix": "a URL under a path prefix",
    "split": "another address than the card's own",
    "bind": "the bind address",
}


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
    origin: Origin | None
    """Over gRPC and WebSocket too, the scheme is https or http."""
    card: Origin
    typed: Origin | None

    @property
    def is_http(self) -> bool:
        return self.interface.binding in (Binding.JSONRPC, Binding.REST)

    @property
    def shown(self) -> str:
        return quote(self.interface.url)


def _origin_of(interface: Interface, card_url: str) -> Origin | None:
    if interface.binding == Binding.GRPC:
        address = GrpcAddress.of(interface.url)
        if address is None:
            return None
        return Origin("https" if address.uses_tls(card_url) else "http", address.host, address.port)
    scheme, mark, rest = interface.url.partition("://")
    if interface.binding not in list(Binding):
        scheme = _SOCKET_SCHEMES.get(scheme, scheme)
    return Origin.of(scheme + mark + rest)


def _malformed(address: _Address) -> str | None:
    url, origin = address.interface.url, address.origin
    if address.interface.binding not in list(Binding):
        return None  # A custom binding defines its own addresses.
    if origin is None or not 0 < origin.port < 65536 or any(map(str.isspace, url)):
        form = "an absolute http or https URL" if address.is_http else "host:port or a URL"
        return f"expected {form} for {address.interface.binding}, got {address.shown}"
    if TEMPLATE.search(url):
        return f"expected an address, got the template {address.shown}"
    if address.is_http and httpx.URL(url).password:
        return f"expected no password in the address of the interface at {origin}"
    return None


def _out_of_reach(address: _Address) -> str | None:
    if address.origin is None:
        return None
    reach, card_reach = reach_of(address.origin.host), reach_of(address.card.host)
    if (
        reach is Reach.WILDCARD
        or (reach is Reach.LOOPBACK and card_reach in (Reach.PRIVATE, Reach.PUBLIC))
        or (reach is Reach.PRIVATE and card_reach is Reach.PUBLIC)
    ):
        expected = f"an address that callers of {address.card} can use"
        return f"expected {expected}, got {address.shown}, {reach.value}"
    return None


def _downgraded(address: _Address) -> str | None:
    if address.origin and (address.card.scheme, address.origin.scheme) == ("https", "http"):
        return f"expected TLS in a card served over https, got {address.shown}"
    return None


def _elsewhere(address: _Address) -> str | None:
    origin, card = address.origin, address.card
    if not address.is_http or origin is None or origin in (card, address.typed):
        return None
    message = f"expected an interface on the card's origin {card}, got {address.shown}"
    if (origin.scheme, origin.host) == (card.scheme, card.host):
        return f"{message}; port {origin.port} may be the container's and not the published one"
    return message


def _in_plain_text(address: _Address) -> str | None:
    origin = address.origin
    if origin is None or origin.scheme == "https" or reach_of(origin.host) is not Reach.PUBLIC:
        return None
    if address.interface.binding == Binding.GRPC and "://" not in address.interface.url:
        return None  # host:port does not say.
    return f"expected TLS on a public address, got {address.shown}"


_RULES: dict[str, Callable[[_Address], str | None]] = {
    "card/address-form": _malformed,
    "card/address-reach": _out_of_reach,
    "card/https-downgrade": _downgraded,
    "card/same-origin": _elsewhere,
    "card/tls": _in_plain_text,
}


def _judge(seen: ServedCard, check_id: str) -> Remarks:
    card, typed = Origin.of(seen.exchange.url), Origin.of(seen.typed_url)
    assert card is not None
    earlier = list(_RULES)[: list(_RULES).index(check_id)]
    judged, cause = False, None
    for each in (interface for interface in seen.interfaces if interface.url):
        address = _Address(each, _origin_of(each, seen.exchange.url), card, typed)
        if failed := next((name for name in earlier if _RULES[name](address)), None):
            cause = cause or failed
            continue
        judged = True
        if problem := _RULES[check_id](address):
            yield found(seen, problem, FailureKind.TRANSPORT)
    if not judged:
        raise Blocked("the card has no usable address", cause)


@check("card/address-form", on=served_card, level=MUST, spec="4.4.6")
def address_form(seen: ServedCard) -> Remarks:
    """Each interface has a complete address.

    Fix: Give an absolute URL, or host:port for gRPC, with no credential or variable left in it.
    """
    return _judge(seen, "card/address-form")


@check("card/address-reach", on=served_card, level=MUST, spec="8.3.1")
def address_reach(seen: ServedCard) -> Remarks:
    """Whoever can fetch the card can reach the hosts that it names.

    A wildcard such as 0.0.0.0 always fails. Loopback fails on a card from another machine, and a
    private address or internal name on a card from a public one.

    Fix: Build the card from a setting that holds the public URL, not from the listening address.
    """
    return _judge(seen, "card/address-reach")


@check("card/https-downgrade", on=served_card, level=MUST, spec="7.1")
def https_downgrade(seen: ServedCard) -> Remarks:
    """A card that is served over https names no interface without TLS.

    Fix: Put the external https URL in the card. Behind a proxy the server itself sees only http.
    """
    return _judge(seen, "card/https-downgrade")


@check("card/same-origin", on=served_card, level=INTEROP, spec="8.3.1")
def same_origin(seen: ServedCard) -> Remarks:
    """Each HTTP interface is on the card's own origin.

    Another origin is legal, but Google ADK's client refuses it. This does not apply to gRPC.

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


@check("card/routing", on=routed_call, level=INTEROP, spec="8.3.2")
def routing(seen: Routed) -> Remarks:
    """The call arrives at the address that the card names.

    When the card names a bind address, any call that arrives at all has survived it.

    Fix: Servers: advertise the address that callers dial. Clients: use the card's URL.
    """
    call = seen.call
    card = f"the card names {_CARDS[seen.address]}, {seen.named_url}"
    yield Note(simulated=seen.simulated)
    if not call.sends:
        kind = FailureKind.TRANSPORT if seen.address == "bind" else failure_kind(call.received)
        message = f"{card}, and no call arrived: the caller got {call.received.describe()}"
        yield Finding(message, call.exchanges, kind)
        return
    went_to = call.sends[0].exchange.url
    how = "" if call.card_fetches else " without reading the card"
    if seen.address == "bind" or went_to.startswith(seen.named_url.rstrip("/")):
        yield Note(f"{card}, and the client called {went_to}{how}")
    else:
        message = f"{card}, but the client called {went_to}{how}"
        yield Finding(message, call.exchanges, expected=seen.named_url, received=went_to)


@check(
    "card/error-names-cause",
    on=routed_call,
    when=lambda cell: cell.server.variant_name == "bind-address",
    features=("discovery",),
    level=INTEROP,
    spec="8.3.2",
    side=Side.CLIENT,
)
def error_names_cause(seen: Routed) -> Remarks:
    """When a card's address cannot be reached, the client's error names that address.

    The caller gave a URL that works, so without the card's own they have nothing to go on.

    Fix: Put the URL that could not be reached in the error.
    """
    received = seen.call.received
    if seen.call.sends:
        raise Blocked("the client did not use the card's address, so it had no error to report")
    host = urlsplit(seen.named_url).hostname or ""
    yield Note(f"the error names {host}: {quote(received.error)}", simulated=seen.simulated)
    if not received.error or host not in received.error.whole_text:
        message = f"expected an error that names {host}, got {received.describe()}"
        yield Finding(message, seen.call.exchanges, FailureKind.TRANSPORT)
