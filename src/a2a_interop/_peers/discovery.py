"""Finds the card from a URL as people type it: an origin, a prefix, an endpoint or the card."""

import asyncio
import json
from dataclasses import dataclass, field

import httpx

from a2a_interop._credentials.access import Access
from a2a_interop._reference.http import perform
from a2a_interop._reference.throttling import RETRIES, pause_after
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, CURRENT, VERSION_HEADER

OLD_CARD_PATH = "/.well-known/agent.json"
_REDIRECTS = 5
_CARD_FIELDS = {"supportedInterfaces", "skills", "capabilities", "defaultInputModes"}


@dataclass
class Discovery:
    has_credential: bool
    exchanges: list[Exchange] = field(default_factory=list)
    """The last exchange at each address tried, the likeliest first."""
    card: Json | None = None
    """From the last exchange."""
    at_old_path: bool = False


async def discover(access: Access, timeout: float) -> Discovery:
    typed = httpx.URL(access.url)
    prefix = typed.raw_path.partition(b"?")[0].decode().rstrip("/")
    names_card = prefix.lower().endswith(".json")
    paths = [prefix + CARD_PATH, typed.raw_path.partition(b"?")[0].decode()]
    paths = [prefix] if names_card else [*paths, CARD_PATH, prefix + OLD_CARD_PATH]
    seen = Discovery(access.has_credential)
    for path in dict.fromkeys(paths):
        exchange = await _fetch(access, typed.copy_with(path=path), timeout)
        is_first = not seen.exchanges
        seen.exchanges.append(exchange)
        if is_first and (exchange.fault or asks_to_wait(exchange)):
            break
        card = _card_in(exchange)
        if card is None or not (_CARD_FIELDS & card.keys() or (is_first and "name" in card)):
            continue
        # The card at the root of a shared host may be another agent's.
        if path == CARD_PATH and not is_first and not _lists_endpoint(card, prefix):
            continue
        seen.card, seen.at_old_path = card, not names_card and path.endswith(OLD_CARD_PATH)
        break
    return seen


async def _fetch(access: Access, url: httpx.URL, timeout: float) -> Exchange:
    for _ in range(_REDIRECTS + 1):
        exchange = await _get(access, url, timeout)
        onward = redirect_of(exchange)
        if onward is None or not access.allows(onward):
            break
        url = onward
    return exchange


async def _get(access: Access, url: httpx.URL, timeout: float) -> Exchange:
    headers = {"Accept": "application/json", VERSION_HEADER: CURRENT}
    for retries_left in range(RETRIES, -1, -1):
        request = access.http.build_request("GET", url, headers=headers)
        exchange = await perform(access.http, request, timeout)
        if not (retries_left and asks_to_wait(exchange)):
            break
        await asyncio.sleep(pause_after(exchange))
    return exchange


def asks_to_wait(exchange: Exchange) -> bool:
    is_starting = exchange.status == 503 and "retry-after" in exchange.response_headers
    return exchange.status == 429 or is_starting


def redirect_of(exchange: Exchange) -> httpx.URL | None:
    location = exchange.response_headers.get("location")
    if exchange.status not in (301, 302, 303, 307, 308) or not location:
        return None
    try:
        return httpx.URL(exchange.url).join(location)
    except (httpx.InvalidURL, ValueError):
        return None


def _card_in(exchange: Exchange) -> Json | None:
    if exchange.status != 200 or exchange.fault:
        return None
    try:
        card = json.loads(exchange.body.decode("utf-8-sig"))
    except ValueError:
        return None
    return card if isinstance(card, dict) else None


def _lists_endpoint(card: Json, path: str) -> bool:
    return any(
        interface.url.partition("?")[0].rstrip("/").endswith(path)
        for interface in interfaces_of(card)
    )
