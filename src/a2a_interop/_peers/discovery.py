"""Finds the card from a URL as people type it, and the interfaces in it to call."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import httpx

from a2a_interop._core import Disturbed
from a2a_interop._credentials.access import Access
from a2a_interop._credentials.origins import Origin
from a2a_interop._text import one_line, shorten
from a2a_interop._wire.card import Interface, interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.protocol import CARD_PATH, CURRENT, VERSION_HEADER

OLD_CARD_PATH = "/.well-known/agent.json"
GIVE_A_CREDENTIAL = (
    "pass --bearer-env VAR, --header-env NAME=VAR or --token-command, "
    "or set a credential in a2a-interop.toml"
)
MOST_INTERFACES = 12
"""A card cannot make us send messages without end."""
_REDIRECTS = 5
_ADDRESS_LIMIT = 1_000
_OWN_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
_CARD_FIELDS = {"supportedInterfaces", "skills", "capabilities", "defaultInputModes"}


@dataclass
class Discovery:
    has_credential: bool
    exchanges: list[Exchange] = field(default_factory=list)
    """The last exchange at each address tried, the likeliest first."""
    card: Json | None = None
    """From the last exchange."""
    at_old_path: bool = False
    is_on_disk: bool = False
    disturbed: Disturbed | None = None
    """Why the search ended early."""


async def discover(
    access: Access, send: Callable[[httpx.Request], Awaitable[Exchange]]
) -> Discovery:
    typed = httpx.URL(access.url)
    prefix = typed.raw_path.partition(b"?")[0].decode().rstrip("/")
    names_card = prefix.lower().endswith(".json")
    paths = [prefix + CARD_PATH, typed.raw_path.partition(b"?")[0].decode()]
    paths = [prefix] if names_card else [*paths, CARD_PATH, prefix + OLD_CARD_PATH]
    seen = Discovery(access.has_credential)

    async def get(url: httpx.URL) -> Exchange:
        try:
            return await send(card_request(access, url))
        except Disturbed as disturbed:
            seen.disturbed = disturbed
            return disturbed.exchange

    for path in dict.fromkeys(paths):
        exchange = await follow_redirects(access, typed.copy_with(path=path), get, _REDIRECTS)
        is_first = not seen.exchanges
        seen.exchanges.append(exchange)
        if seen.disturbed or (is_first and exchange.fault):
            break
        card = (
            card_in(exchange.body, is_first)
            if exchange.status == 200 and not exchange.fault
            else None
        )
        if card is None:
            continue
        # The card at the root of a shared host may be another agent's.
        if path == CARD_PATH and not is_first and not _lists_endpoint(card, prefix):
            continue
        seen.card, seen.at_old_path = card, not names_card and path.endswith(OLD_CARD_PATH)
        break
    return seen


def card_request(access: Access, url: httpx.URL | str, **headers: str) -> httpx.Request:
    usual = {"Accept": "application/json", VERSION_HEADER: CURRENT}
    return access.http.build_request("GET", url, headers=usual | headers)


async def follow_redirects(
    access: Access, url: httpx.URL, get: Callable[[httpx.URL], Awaitable[Exchange]], most: int
) -> Exchange:
    """Only as far as they stay on origins that the user named."""
    for _ in range(most + 1):
        exchange = await get(url)
        onward = redirect_of(exchange)
        if onward is None or not access.allows(onward):
            break
        url = onward
    return exchange


def redirect_of(exchange: Exchange) -> httpx.URL | None:
    location = exchange.response_headers.get("location")
    if exchange.status not in (301, 302, 303, 307, 308) or not location:
        return None
    try:
        return httpx.URL(exchange.url).join(location)
    except (httpx.InvalidURL, ValueError):
        return None


def whole_address(url: httpx.URL) -> str:
    """To be copied from a message, so it is cut only where no real address would be."""
    return one_line(shorten(str(url.copy_with(userinfo=b"")), _ADDRESS_LIMIT))


def describe_response(exchange: Exchange) -> str:
    """As `Exchange.describe`, and with where a redirect leads."""
    onward = redirect_of(exchange)
    return exchange.describe() + (f", a redirect to {whole_address(onward)}" if onward else "")


def card_in(body: bytes, is_expected: bool) -> Json | None:
    """Where a card is expected, a name is enough to take an object for one."""
    try:
        card = as_object(json.loads(body.decode("utf-8-sig")))
    except ValueError:
        return None
    return card if _CARD_FIELDS & card.keys() or (is_expected and "name" in card) else None


def _lists_endpoint(card: Json, path: str) -> bool:
    return any(
        interface.url.partition("?")[0].rstrip("/").endswith(path)
        for interface in interfaces_of(card)
    )


def under_the_cards_name(url: str, card_url: str) -> str | None:
    """An address by which a server names its own port, with the host that the card came from."""
    named, card = Origin.of(url), Origin.of(card_url)
    if named is None or card is None or named.host not in _OWN_MACHINE or named == card:
        return None
    if (named.scheme, named.port) != (card.scheme, card.port):
        return None
    return str(httpx.URL(url).copy_with(host=card.host))


def declared_extensions(card: Json, *, only_required: bool = False) -> list[str]:
    """Those that a header can name."""
    extensions = as_objects(as_object(card.get("capabilities")).get("extensions"))
    wanted = (each for each in extensions if each.get("required") is True or not only_required)
    uris = (as_text(each.get("uri")) for each in wanted)
    return [uri.strip() for uri in uris if uri.strip() and uri.isascii() and uri.isprintable()]


def required_extensions(card: Json) -> list[str]:
    return declared_extensions(card, only_required=True)


def named_interfaces(card: Json) -> dict[str, Interface]:
    """Each distinct interface, by its `case`: `JSONRPC 1.0`, and then `JSONRPC 1.0 #2`."""
    distinct: dict[object, Interface] = {}
    for each in interfaces_of(card):
        distinct.setdefault((each.url, str(each.dialect or each), each.tenant), each)
    named: dict[str, Interface] = {}
    counts: Counter[str] = Counter()
    for each in list(distinct.values())[:MOST_INTERFACES]:
        name = str(each.dialect or f"{each.binding[:80]} {each.version[:20]}".strip())
        counts[name] += 1
        named[name if counts[name] == 1 else f"{name} #{counts[name]}"] = each
    return named
