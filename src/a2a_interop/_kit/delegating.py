"""A Python middle's end of the contract: one copy of its agent for each chain."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .hosting import Build, Site
from .listening import LOOPBACK
from .script import Script

CHAINS_PATH = "/interop/chains"
INSTRUCTION = "Hand each message to the other agent as it is, and repeat its answer."
BuildMiddle = Callable[[Site, str], Awaitable[ASGIApp]]
"""Given a site, and the base URL of the agent to delegate to."""


@dataclass(frozen=True)
class ChainOrder:
    """The body of a POST to CHAINS_PATH."""

    variant: str
    options: dict[str, Any]
    public_url: str
    end_url: str
    end_host: str
    """Where the port of `end_url` really is, which in a container is not on loopback."""


def delegating(build: BuildMiddle) -> Build:
    """For `host`. The copies share one port, and a request's Host header tells them apart."""

    async def build_all(site: Site, script: Script) -> ASGIApp:
        copies: dict[str, ASGIApp] = {}

        async def add(order: ChainOrder) -> None:
            if order.end_host != LOOPBACK:
                port = urlsplit(order.end_url).port or 80
                forward = partial(_forward, order.end_host, port)
                site.resources.callback((await asyncio.start_server(forward, LOOPBACK, port)).close)
            own = replace(
                site, variant=order.variant, options=order.options, public_url=order.public_url
            )
            copy = await build(own, order.end_url)
            if isinstance(copy, Starlette):
                await site.resources.enter_async_context(copy.router.lifespan_context(copy))
            copies[urlsplit(order.public_url).netloc] = copy

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return
            request = Request(scope, receive)
            if scope["path"] == CHAINS_PATH:
                await add(ChainOrder(**await request.json()))
                await JSONResponse({})(scope, receive, send)
            else:
                await copies[request.headers["host"]](scope, receive, send)

        return app

    return build_all


async def _forward(
    host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """ADK speaks plain HTTP only to loopback, so that is where the end must seem to be."""

    async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await source.read(64 * 1024):
                sink.write(data)
                await sink.drain()
        sink.close()

    far_reader, far_writer = await asyncio.open_connection(host, port)
    await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
