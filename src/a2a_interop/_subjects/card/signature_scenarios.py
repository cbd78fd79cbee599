"""A card's signatures, and the key sets that they name (§8.4)."""

import base64
import json
import re
from collections.abc import Awaitable
from dataclasses import dataclass

import httpx

from a2a_interop._core import CARD, Unsupported, scenario
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import follow_redirects
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text

_MOST_SIGNATURES = 8
_REDIRECTS = 3
_BASE64URL = re.compile(r"[A-Za-z0-9_-]+")


def from_base64url(text: str) -> bytes | None:
    """None unless it is in the URL alphabet with no padding, as RFC 7515 demands."""
    if not _BASE64URL.fullmatch(text) or len(text) % 4 == 1:
        return None
    return base64.urlsafe_b64decode(text + "==")


def json_object(data: bytes | None) -> Json | None:
    try:
        value = json.loads(data or b"")
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class Signature:
    label: str
    protected: str
    value: bytes | None
    header: Json | None
    """The protected header, if it can be read."""
    unprotected: Json

    def parameter(self, name: str) -> str:
        return as_text((self.unprotected | (self.header or {})).get(name))


@dataclass(frozen=True)
class SignedCard:
    served: ServedCard
    signatures: list[Signature]
    key_sets: dict[str, Exchange]
    """By `jku`, for those on an origin that we may reach."""


@scenario(CARD)
async def signed_card(agent: Agent) -> SignedCard:
    if not agent.card.get("signatures"):
        raise Unsupported("the card is not signed")

    def get(url: httpx.URL) -> Awaitable[Exchange]:
        return agent.send(agent.access.http.build_request("GET", url))

    entries = as_objects(agent.card.get("signatures"))[:_MOST_SIGNATURES]
    signatures = [_read(index, entry) for index, entry in enumerate(entries)]
    urls = filter(agent.access.allows, dict.fromkeys(each.parameter("jku") for each in signatures))
    key_sets = {
        url: await follow_redirects(agent.access, httpx.URL(url), get, _REDIRECTS) for url in urls
    }
    return SignedCard(await served_card(agent), signatures, key_sets)


def _read(index: int, entry: Json) -> Signature:
    protected = as_text(entry.get("protected"))
    return Signature(
        label=f"signatures[{index}]",
        protected=protected,
        value=from_base64url(as_text(entry.get("signature"))),
        header=json_object(from_base64url(protected)),
        unprotected=as_object(entry.get("header")),
    )
