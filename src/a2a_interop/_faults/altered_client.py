"""The reference client with one thing changed. Each gives a `client` for an `AlteredPair`."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import httpx

from a2a_interop._kit.driving import Call, Connect, Json, Seen, Send
from a2a_interop._reference.caller import connect
from a2a_interop._wire.reply import Reply


def miscalling(edit: Callable[[Call], Call]) -> Connect:
    """A client that does something other than what its caller asked for."""
    return lambda call: connect(edit(call))


def around(wrap: Callable[[Call, Send, Json, Seen], Awaitable[None]]) -> Connect:
    """A client that does `wrap` in place of sending a message."""

    @asynccontextmanager
    async def wrapped(call: Call) -> AsyncIterator[Send]:
        async with connect(call) as send:
            yield lambda message, seen: wrap(call, send, message, seen)

    return wrapped


def misreading(read: Callable[[Reply], str]) -> Connect:
    """A client that sends as it should, and hands its caller whatever `read` makes of the reply."""

    async def misread(call: Call, send: Send, message: Json, seen: Seen) -> None:
        await send(message, seen)
        seen.answer(read(Reply.of(each["event"] for each in seen.fields.pop("events"))))

    return around(misread)


async def starts_afresh(call: Call, send: Send, message: Json, seen: Seen) -> None:
    async with connect(call) as fresh:
        await fresh(message, seen)


@asynccontextmanager
async def vague_errors(asked: Call) -> AsyncIterator[Send]:
    with suppress(Exception):
        async with connect(asked) as send:
            yield send
            return
    raise RuntimeError("something went wrong")


def editing_requests(edit: Callable[[httpx.Request], object]) -> Connect:
    @dataclass(frozen=True)
    class Edited(Call):
        def http_client(self) -> httpx.AsyncClient:
            async def hook(request: httpx.Request) -> None:
                edit(request)

            http = super().http_client()
            http.event_hooks["request"].append(hook)
            return http

    return miscalling(lambda asked: Edited(**vars(asked)))


def dropping(header: str, method: str) -> Connect:
    return editing_requests(lambda sent: sent.method == method and sent.headers.pop(header, None))
