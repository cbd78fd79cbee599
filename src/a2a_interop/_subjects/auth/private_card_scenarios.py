"""Asks for the card as a stranger."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._credentials import Access
from a2a_interop._peers.agent import Session
from a2a_interop._peers.security import Security
from a2a_interop._reference.http import perform
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.protocol import CARD_PATH

_OLDER_CARD_PATH = "/.well-known/agent.json"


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


async def ask_for_the_card(session: Session) -> CardControls:
    access, url = session.access, session.card_exchange.url

    async def ask(who: str, stranger: Access, address: str) -> CardRequest:
        request = stranger.http.build_request("GET", address)
        async with session.budget.slots:
            exchange = await perform(stranger.http, request, session.target.exchange_timeout)
        return CardRequest(who, exchange, _holds_a_card(exchange))

    strangers = {
        "no credential": access.anonymous,
        "a made-up credential": Security.of(session.card).impostor(access),
    }
    addresses = dict.fromkeys((url, url.replace(CARD_PATH, _OLDER_CARD_PATH)))
    requests = [ask(*stranger, address) for stranger in strangers.items() for address in addresses]
    return CardControls(
        await asyncio.gather(*requests), access.has_credential, bool(access.tls.certificate)
    )


def _holds_a_card(exchange: Exchange) -> bool:
    with suppress(ValueError):
        document = as_object(json.loads(exchange.body))
        return bool(interfaces_of(document)) or "skills" in document
    return False
