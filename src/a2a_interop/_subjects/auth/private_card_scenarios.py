"""Asks for the card as a stranger."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._core import CARD, NotApplicable, scenario
from a2a_interop._credentials import Access
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import OLD_CARD_PATH
from a2a_interop._subjects.card.security import Security
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.protocol import CARD_PATH


@dataclass(frozen=True)
class CardRequest:
    who: str
    exchange: Exchange
    got_the_card: bool


@dataclass(frozen=True)
class CardControls:
    requests: list[CardRequest]
    has_credential: bool
    needs_certificate: bool


@scenario(CARD)
async def card_as_a_stranger(agent: Agent) -> CardControls:
    if not agent.target.expect_private_card:
        raise NotApplicable
    access, url = agent.access, agent.card_exchange.url

    async def ask(who: str, stranger: Access, address: str) -> CardRequest:
        exchange = await agent.send(stranger.http.build_request("GET", address), stranger)
        return CardRequest(who, exchange, _holds_a_card(exchange))

    strangers = {
        "no credential": access.anonymous,
        "a made-up credential": Security.of(agent.card).impostor(access),
    }
    addresses = dict.fromkeys((url, url.replace(CARD_PATH, OLD_CARD_PATH)))
    requests = [ask(*stranger, address) for stranger in strangers.items() for address in addresses]
    return CardControls(
        await asyncio.gather(*requests), access.has_credential, bool(access.tls.certificate)
    )


def _holds_a_card(exchange: Exchange) -> bool:
    with suppress(ValueError):
        document = as_object(json.loads(exchange.body))
        return bool(interfaces_of(document)) or "skills" in document
    return False
