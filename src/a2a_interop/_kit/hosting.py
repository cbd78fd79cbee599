"""A Python server stack's end of the contract: its sites, its facts and its lifetime."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .garbage import collect_garbage_rarely
from .listening import LOOPBACK, bind, listening
from .script import CARD, EXTENDED_SKILL, EXTENSION, Script

FACTS_PATH = "/interop/facts"
RELEASE_PATH = "/interop/release/"
_CAPABILITIES: dict[str, dict[str, Any]] = {
    "push": {"pushNotifications": True},
    "extended-card": {"extendedAgentCard": True},
    "extensions": {"extensions": [EXTENSION]},
}


@dataclass(frozen=True)
class Site:
    """One variant of the server, on a port of its own."""

    variant: str
    port: int
    public_url: str
    options: dict[str, Any]
    offers: Sequence[str] = ()
    """Which of rest, grpc, push, extended-card and extensions to serve and to declare."""
    grpc_port: int = 0
    grpc_address: str = ""
    """What the card should give for the gRPC interface."""
    host: str = LOOPBACK
    """The address to bind."""
    resources: AsyncExitStack = field(default_factory=AsyncExitStack)
    """For what must be closed with the site, such as a gRPC server."""

    def card(self) -> dict[str, Any]:
        """The agent's card in the JSON of 1.0, for a stack whose SDK does not write one."""
        urls = {"JSONRPC": self.public_url}
        if "rest" in self.offers:
            urls["HTTP+JSON"] = self.public_url.rstrip("/")
        if "grpc" in self.offers:
            urls["GRPC"] = self.grpc_address
        interfaces = [
            {"url": url, "protocolBinding": binding, "protocolVersion": version}
            for version in self.options.get("versions", ["1.0"])
            for binding, url in urls.items()
        ]
        capabilities = CARD["capabilities"].copy()
        for feature in self.offers:
            capabilities |= _CAPABILITIES.get(feature, {})
        return CARD | {"supportedInterfaces": interfaces, "capabilities": capabilities}

    def extended_card(self) -> dict[str, Any]:
        return self.card() | {"skills": [*CARD["skills"], EXTENDED_SKILL]}


# remedy: assume-version
def assume_current_version(app: ASGIApp) -> ASGIApp:
    """Wrap the app in this. It assumes 1.0, only if A2A-Version is absent."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and b"a2a-version" not in dict(scope["headers"]):
            scope["headers"] = [*scope["headers"], (b"a2a-version", b"1.0")]
        await app(scope, receive, send)

    return middleware


# end of remedy


def with_facts(app: ASGIApp, facts: dict[str, Any]) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        responder = JSONResponse(facts) if scope.get("path") == FACTS_PATH else app
        await responder(scope, receive, send)

    return middleware


def with_release(app: ASGIApp, script: Script) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        responder = app
        if scope.get("path", "").startswith(RELEASE_PATH):
            script.release(scope["path"].removeprefix(RELEASE_PATH))
            responder = JSONResponse({})
        await responder(scope, receive, send)

    return middleware


Build = Callable[[Site, Script], Awaitable[ASGIApp]]


@asynccontextmanager
async def hosting(
    stack: str,
    packages: Sequence[str],
    build: Build,
    environment: Mapping[str, str],
    log_level: str = "critical",
    *,
    is_real: bool = False,
) -> AsyncIterator[None]:
    script = Script(environment["A2A_INTEROP_SECRET"])
    facts = {
        "stack": stack,
        "run": environment["A2A_INTEROP_RUN"],
        "versions": {package: version(package) for package in packages},
        "model": "real" if is_real else "scripted",
        "tool_calls": script.tool_calls,
        "held": script.held,
    }
    async with AsyncExitStack() as servers:
        for settings in json.loads(environment["A2A_INTEROP_SITES"]):
            site = Site(**settings, host=environment["HOST"], resources=servers)
            app = with_facts(with_release(await build(site, script), script), facts)
            if site.options.get("assume_version"):
                app = assume_current_version(app)
            listener = bind(site.port, site.host)
            await servers.enter_async_context(
                listening(app, listener, lifespan="auto", log_level=log_level)
            )
        yield


def host(stack: str, packages: Sequence[str], build: Build, *, is_real: bool = False) -> None:
    """Serve each site that the harness asked for, until standard input closes."""

    async def serve() -> None:
        async with hosting(stack, packages, build, os.environ, "warning", is_real=is_real):
            await asyncio.to_thread(sys.stdin.read)

    collect_garbage_rarely()
    asyncio.run(serve())
