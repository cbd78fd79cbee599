"""A server stack that is running, with a gateway before each of its variants."""

import asyncio
import json
from contextlib import AsyncExitStack

import httpx
from pydantic import BaseModel

from a2a_interop._errors import HarnessError
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.listener import behind
from a2a_interop._kit.hosting import FACTS_PATH, RELEASE_PATH
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._peers.running_server import RunningServer, plan_site
from a2a_interop._platforms import plan_platform_site
from a2a_interop._runtimes.base import Program, Runtime
from a2a_interop._stacks.stack import Stack
from a2a_interop._text import quote

_READY_SECONDS = 180
_POLL_SECONDS = 0.1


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
    def __init__(self, stack: Stack, run_id: str, http: httpx.AsyncClient) -> None:
        self.stack = stack
        self.sites: dict[str, RunningServer] = {}
        self._run_id = run_id
        self._http = http
        self._program: Program
        self.latest_facts: Facts

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_sites(runtime, cleanup)
        sites = self._all_sites
        ports = [port for site in sites for port in (site.port, site.grpc_port) if port]
        environment = self._environment(runtime.bind_host, secret)
        self._program = await runtime.launch(self.stack, environment, ports)
        self._program.log_stdout()
        for site in sites:
            self._forward(site, self._origin(site), cleanup)
            if site.grpc_front:
                site.grpc_front.upstream_port = self._program.local_port(site.grpc_port)
        fronts = (each for site in sites for each in (site.front, site.named, site.grpc_front))
        await asyncio.gather(*(runtime.expose(each.port) for each in fronts if each))
        for site in sites:
            await self._wait_until_ready(site)

    async def _plan_sites(self, runtime: Runtime, cleanup: AsyncExitStack) -> None:
        for name, variant in self.stack.variants.items():
            plan = plan_platform_site if variant.platform else plan_site
            self.sites[name] = await plan(variant, runtime, cleanup)

    def _forward(self, site: RunningServer, origin: str, cleanup: AsyncExitStack) -> None:
        forwarder = Forwarder(origin)
        cleanup.push_async_callback(forwarder.aclose)
        site.front.upstream = site.named.upstream = behind(site.ingress, forwarder)

    @property
    def _all_sites(self) -> list[RunningServer]:
        return [each for site in self.sites.values() for each in (site, site.grpc_twin) if each]

    def _environment(self, host: str, secret: str) -> dict[str, str]:
        return {
            "HOST": host,
            "A2A_INTEROP_RUN": self._run_id,
            "A2A_INTEROP_SECRET": secret,
            "A2A_INTEROP_SITES": json.dumps([site.settings for site in self._all_sites]),
        }

    def _origin(self, site: RunningServer) -> str:
        return f"http://{LOOPBACK}:{self._program.local_port(site.port)}"

    def _error(self, what: str) -> HarnessError:
        return HarnessError(f"the {self.stack} {what}", str(self._program.log))

    def require_alive(self) -> None:
        if self._program.ended.done():
            raise self._error("ended unexpectedly")

    async def _wait_until_ready(self, site: RunningServer) -> None:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                while True:
                    self.require_alive()
                    try:
                        await self._fetch_facts(site)
                    except httpx.TransportError:
                        await asyncio.sleep(_POLL_SECONDS)
                    else:
                        return
        except TimeoutError:
            raise self._error(f"was not ready within {_READY_SECONDS} s") from None

    async def facts(self) -> Facts:
        try:
            return await self._fetch_facts(self.sites[""])
        except httpx.TransportError as error:
            raise self._error(f"no longer answers: {error!r}") from None

    async def release(self, key: str) -> None:
        """Let the model go on with each `held` prompt that has this argument."""
        try:
            response = await self._http.post(self._origin(self.sites[""]) + RELEASE_PATH + key)
        except httpx.TransportError as error:
            raise self._error(f"no longer answers: {error!r}") from None
        if not response.is_success:
            raise self._error(f"answered {RELEASE_PATH} with HTTP {response.status_code}")

    async def _fetch_facts(self, site: RunningServer) -> Facts:
        response = await self._http.get(self._origin(site) + FACTS_PATH)
        try:
            facts = Facts.model_validate(response.json())
        except ValueError:
            raise self._error(f"answered {FACTS_PATH} with {quote(response.text)}") from None
        if facts.run != self._run_id:
            raise self._error(f"has a stale server of the run {quote(facts.run)} on its port")
        self.latest_facts = facts
        return facts
