"""A server stack that is running, with a gateway before each of its variants."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress

import httpx
from pydantic import BaseModel

from a2a_interop._errors import HarnessError
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.listener import behind
from a2a_interop._kit.hosting import FACTS_PATH, RELEASE_PATH
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._peers.running_server import PlanServer, RunningServer, plan_server
from a2a_interop._runtimes.base import Program, Runtime
from a2a_interop._stacks.stack import Stack
from a2a_interop._text import quote
from a2a_interop._waiting import wait_until

_READY_SECONDS = 180


class Facts(BaseModel):
    """A server's own account of itself."""

    stack: str
    run: str
    versions: dict[str, str]
    model: str
    tool_calls: list[str]
    held: list[str] = []
    """The argument of each `held` prompt that has reached the model."""


class Deployment:
    def __init__(
        self, stack: Stack, run_id: str, http: httpx.AsyncClient, plan: PlanServer = plan_server
    ) -> None:
        self.stack = stack
        self._plan = plan
        self.servers: dict[str, RunningServer] = {}
        self.more_environment: dict[str, str] = {}
        self._run_id = run_id
        self._http = http
        self._program: Program
        self.latest_facts: Facts

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_servers(runtime, cleanup)
        servers = self._all_servers
        ports = [port for server in servers for port in (server.port, server.grpc_port) if port]
        environment = self._environment(runtime.bind_host, secret)
        self._program = await runtime.launch(self.stack, environment, ports)
        self._program.log_stdout()
        for server in servers:
            if server.bypass:
                server.bypass.upstream_port = self._program.local_port(server.port)
            else:
                self._forward(server, self._origin(server), cleanup)
            if server.grpc_front:
                server.grpc_front.upstream_port = self._program.local_port(server.grpc_port)
        fronts = (
            each
            for server in servers
            if not server.bypass
            for each in (server.front, server.named, server.grpc_front)
        )
        await asyncio.gather(*(runtime.expose(each.port) for each in fronts if each))
        for server in servers:
            await self._wait_until_ready(server)

    async def _plan_servers(self, runtime: Runtime, cleanup: AsyncExitStack) -> None:
        for name, variant in self.stack.variants.items():
            self.servers[name] = await self._plan(variant, runtime, cleanup)

    def _forward(self, server: RunningServer, origin: str, cleanup: AsyncExitStack) -> None:
        forwarder = Forwarder(origin)
        cleanup.push_async_callback(forwarder.aclose)
        server.front.upstream = server.named.upstream = behind(server.ingress, forwarder)

    @property
    def _all_servers(self) -> list[RunningServer]:
        return [
            each
            for server in self.servers.values()
            for each in (server, server.grpc_twin, server.conformance_twin)
            if each
        ]

    def _environment(self, host: str, secret: str) -> dict[str, str]:
        return self.more_environment | {
            "HOST": host,
            "A2A_INTEROP_RUN": self._run_id,
            "A2A_INTEROP_SECRET": secret,
            "A2A_INTEROP_SITES": json.dumps([server.settings for server in self._all_servers]),
        }

    def _origin(self, server: RunningServer) -> str:
        return f"http://{LOOPBACK}:{self._program.local_port(server.port)}"

    def _error(self, what: str) -> HarnessError:
        return HarnessError(f"the {self.stack} {what}", str(self._program.log))

    def require_alive(self) -> None:
        if self._program.ended.done():
            raise self._error("ended unexpectedly")

    async def _wait_until_ready(self, server: RunningServer) -> None:
        async def answers() -> bool:
            self.require_alive()
            with suppress(httpx.TransportError):
                return bool(await self._fetch_facts(server))
            return False

        if not await wait_until(answers, seconds=_READY_SECONDS):
            raise self._error(f"was not ready within {_READY_SECONDS} s")

    async def facts(self) -> Facts:
        with self._answering():
            return await self._fetch_facts(self.servers[""])

    async def release(self, key: str) -> None:
        """Let the model go on with each `held` prompt that has this argument."""
        with self._answering():
            response = await self._http.post(self._origin(self.servers[""]) + RELEASE_PATH + key)
        if not response.is_success:
            raise self._error(f"answered {RELEASE_PATH} with HTTP {response.status_code}")

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            raise self._error(f"no longer answers: {error!r}") from None

    async def _fetch_facts(self, server: RunningServer) -> Facts:
        response = await self._http.get(self._origin(server) + FACTS_PATH)
        try:
            facts = Facts.model_validate(response.json())
        except ValueError:
            raise self._error(f"answered {FACTS_PATH} with {quote(response.text)}") from None
        if facts.run != self._run_id:
            raise self._error(f"has a stale server of the run {quote(facts.run)} on its port")
        self.latest_facts = facts
        return facts
