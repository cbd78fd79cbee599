"""The reference client with one thing changed. Each gives a `client` for an `AlteredPair`."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from a2a_interop._kit.driving import Call, Connect, Seen, Send
from a2a_interop._reference.caller import CallFailed, connect
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.reply import Reply

Conduct = Callable[[Call, Send, Json, Seen], Awaitable[None]]
"""What a client does with one message, given the reference client's way to send it."""


def miscalling(edit: Callable[[Call], Call]) -> Connect:
    """A client that does something other than what its caller asked for."""
    return lambda call: connect(edit(call))


def around(wrap: Conduct) -> Connect:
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


def with_hook(event: str, hook: Callable[[Any], Awaitable[None]]) -> Connect:
    """A client whose lowest layer has this httpx event hook."""

    @dataclass(frozen=True)
    class Hooked(Call):
        def http_client(self, *settings: Any, **named: Any) -> httpx.AsyncClient:
            http = super().http_client(*settings, **named)
            http.event_hooks[event].append(hook)
            return http

    return miscalling(lambda call: Hooked(**vars(call)))


def editing_requests(edit: Callable[[httpx.Request], object]) -> Connect:
    async def hook(request: httpx.Request) -> None:
        edit(request)

    return with_hook("request", hook)


def on_failure(react: Conduct) -> Connect:
    """A client that does `react` in place of raising what a send raised."""

    async def guarded(call: Call, send: Send, message: Json, seen: Seen) -> None:
        try:
            await send(message, seen)
        except CallFailed:
            await react(call, send, message, seen)

    return around(guarded)


def dropping(header: str, method: str) -> Connect:
    return editing_requests(lambda sent: sent.method == method and sent.headers.pop(header, None))
