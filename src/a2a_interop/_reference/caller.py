"""What a careful caller does: read the card, follow it, and keep a conversation's ids."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx

from a2a_interop._credentials.access import open_access
from a2a_interop._credentials.settings import AccessSettings
from a2a_interop._kit.driving import Call, Seen, Send
from a2a_interop._redaction import Redactor
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._reference.client import connect as connect_to
from a2a_interop._reference.http import perform
from a2a_interop._wire.card import declares, interfaces_of
from a2a_interop._wire.exchange import EVENT_STREAM, Chunk, Exchange
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import INTERRUPTED_STATES, Binding, Operation, extensions_header

_WILDCARD_HOSTS = ("0.0.0.0", "::")


class CallFailed(Exception):
    pass


async def fetch_card(http: httpx.AsyncClient, call: Call) -> Json:
    exchange = await perform(http, http.build_request("GET", call.card_url), call.timeout)
    if exchange.fault:
        raise CallFailed(exchange.fault.message)
    if exchange.status != 200:
        raise CallFailed(f"the card at {call.card_url} gave HTTP {exchange.status}")
    return as_object(json.loads(exchange.body))


def choose_interface(http: httpx.AsyncClient, card: Json, call: Call) -> ReferenceClient:
    for interface in interfaces_of(card):
        if interface.binding == call.binding and interface.dialect:
            if httpx.URL(interface.url).host in _WILDCARD_HOSTS:
                raise CallFailed(f"the card names {interface.url}, which is a bind address")
            client = ReferenceClient(
                http, interface.url, interface.dialect, interface.tenant, call.timeout
            )
            if _origin(interface.url) in (_origin(call.url), _origin(call.card_url)):
                return client
            # A card may lead anywhere. The caller's credentials were not meant for there.
            return client.with_headers(dict.fromkeys(call.headers))
    raise CallFailed(f"the card offers no {call.binding} interface")


def _origin(url: str) -> tuple[str, bytes]:
    parsed = httpx.URL(url)
    return parsed.scheme, parsed.netloc


@dataclass
class _Tapped(httpx.AsyncByteStream):
    """Shows each run of whole events once its reader has taken it, and so held it to the limits."""

    stream: httpx.AsyncByteStream
    show: Callable[[bytes], None]

    async def __aiter__(self) -> AsyncIterator[bytes]:
        unshown = b""
        async for data in self.stream:
            yield data
            unshown += data
            for blank_line in (b"\n\n", b"\n\r\n"):
                events, found, unshown = unshown.rpartition(blank_line)
                if found:
                    self.show(events + found)

    async def aclose(self) -> None:
        await self.stream.aclose()


async def send_message(
    client: ReferenceClient, operation: Operation, params: Json, seen: Seen
) -> Outcome:
    """Hands each event to the caller as it arrives."""
    shown: list[Json] = []

    def show(results: list[Json]) -> None:
        shown.extend(results)
        for event in results:
            seen.event(event)

    def show_frames(data: bytes) -> None:
        headers = httpx.Headers({"content-type": EVENT_STREAM})
        frames = Exchange("POST", client.url, response_headers=headers, chunks=[Chunk(0, data)])
        show(decode(operation, client.dialect, frames).results)

    async def tap(response: httpx.Response) -> None:
        assert isinstance(response.stream, httpx.AsyncByteStream)
        if operation.streams:
            response.stream = _Tapped(response.stream, show_frames)

    client.http.event_hooks["response"].append(tap)
    try:
        outcome = await client.call(operation, params)
    finally:
        client.http.event_hooks["response"].remove(tap)
    show(outcome.results[len(shown) :])
    return outcome


@asynccontextmanager
async def opened(call: Call) -> AsyncIterator[tuple[ReferenceClient, Json]]:
    """A client for the binding that was asked for, and the card."""
    async with call.http_client() as http:
        card = await fetch_card(http, call)
        if call.binding != Binding.GRPC:
            yield choose_interface(http, card, call), card
            return
    interface = next((each for each in interfaces_of(card) if each.binding == Binding.GRPC), None)
    if interface is None:
        raise CallFailed("the card offers no GRPC interface")
    async with open_access(call.url, AccessSettings(), Redactor()) as access:
        yield connect_to(access, interface, call.timeout).with_headers(call.headers), card


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    async with opened(call) as (client, card):
        if call.extensions:
            header = extensions_header(client.dialect.version)
            client = client.with_headers({header: ",".join(call.extensions)})
        streams = call.streaming and declares(card, "streaming")
        ids: dict[str, str] = {}

        async def send(content: Json, seen: Seen) -> None:
            message = user_message(content["parts"], **ids)
            operation = Operation.STREAM if streams else Operation.SEND
            outcome = await send_message(client, operation, {"message": message}, seen)
            if not outcome.succeeded:
                raise CallFailed(outcome.describe())
            reply = outcome.reply
            ids.clear()
            if reply.context_id:
                ids["contextId"] = reply.context_id
            if reply.state in INTERRUPTED_STATES:
                ids["taskId"] = reply.task_id

        yield send
