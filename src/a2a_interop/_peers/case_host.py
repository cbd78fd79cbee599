"""Two origins that last the whole run, at which each play of a case has a path of its own."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from itertools import count

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._gateway.listener import Listener
from a2a_interop._kit.listening import LOOPBACK, bind, listening
from a2a_interop._peers.pair import Pair
from a2a_interop._wire.exchange import Exchange

PLAYS_PATH = "/plays/"


class CaseHost:
    def __init__(self, home_port: int, other_port: int) -> None:
        self.other_port = other_port
        self._home_port = home_port
        self._numbers = count(1)
        self._plays: dict[tuple[str, int], Listener] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        prefix = "/".join(scope["path"].split("/")[:3])
        play = self._plays.get((prefix, scope["server"][1]))
        await (play or PlainTextResponse("no such play", 404))(scope, receive, send)

    @asynccontextmanager
    async def playing(
        self, build: Callable[[str], ASGIApp]
    ) -> AsyncIterator[tuple[str, list[Exchange]]]:
        """`build` is given the path. Yields the URL, and the exchanges once the block has ended."""
        prefix = f"{PLAYS_PATH}{next(self._numbers)}"
        app, exchanges, logs = build(prefix), list[Exchange](), []
        async with AsyncExitStack() as watching:
            for port in (self._home_port, self.other_port):
                recorder = self._plays[prefix, port] = Listener(f"http://{LOOPBACK}:{port}", port)
                watching.callback(self._plays.pop, (prefix, port))
                recorder.upstream = app
                logs.append(await watching.enter_async_context(recorder.watch()))
            yield f"http://{LOOPBACK}:{self._home_port}{prefix}", exchanges
        exchanges += [exchange for log in logs for exchange in log]


async def _keep_until_cancelled(resources: AsyncExitStack) -> None:
    async with resources:
        await asyncio.Future()


async def _open(pair: Pair) -> CaseHost:
    resources = AsyncExitStack()
    pair.shared.start(resources, partial(_keep_until_cancelled, resources))
    sockets = [resources.enter_context(bind()) for _ in range(2)]
    host = CaseHost(*(each.getsockname()[1] for each in sockets))
    for each in sockets:
        server = listening(host, each, date_header=False, server_header=False)
        await resources.enter_async_context(server)
        await pair.runtime.expose(each.getsockname()[1])
    return host


async def case_host_of(pair: Pair) -> CaseHost:
    return await pair.shared(CaseHost, partial(_open, pair))
