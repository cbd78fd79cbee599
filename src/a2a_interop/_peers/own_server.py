"""Starts a user's own server, once for each address that it is to advertise."""

import asyncio
import os
import re
from contextlib import AsyncExitStack

import httpx

from a2a_interop._config import OwnServer
from a2a_interop._credentials.access import open_access
from a2a_interop._errors import HarnessError
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._peers.agent_deployment import AgentDeployment
from a2a_interop._peers.agent_stack import AgentStack
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._redaction import Redactor, names_a_secret
from a2a_interop._runtimes.base import OwnImage, Program, Runtime
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._wire.protocol import CARD_PATH

_POLL_SECONDS = 0.05


class OwnDeployment(AgentDeployment):
    def __init__(
        self, stack: AgentStack, settings: OwnServer, http: httpx.AsyncClient, redactor: Redactor
    ) -> None:
        super().__init__(stack, http, redactor)
        self._settings = settings
        self._programs: list[Program] = []
        self._passed = {name: os.environ[name] for name in settings.pass_env}
        # A command inherits the whole environment, and the end of its log may be published.
        for name, value in (os.environ | settings.env).items():
            if name in self._passed or (names_a_secret(name) and len(value) >= 8):
                redactor.add(value)

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_sites(runtime, cleanup)
        for site in self.sites.values():
            await self._serve(site, runtime, cleanup)
        site = self.sites[""]
        self.target = self._settings.at(site.url)
        access = open_access(site.url, self.target, self.redactor)
        self.access = await cleanup.enter_async_context(access)
        await self._find_card()

    def require_alive(self) -> None:
        for program in self._programs:
            if program.ended.done():
                raise HarnessError(f"the {self.stack} ended unexpectedly", str(program.log))

    async def _serve(self, site: RunningServer, runtime: Runtime, cleanup: AsyncExitStack) -> None:
        program = await self._launch(site, runtime, cleanup)
        program.log_stdout()
        self._programs.append(program)
        origin = f"http://{LOOPBACK}:{program.local_port(site.port)}"
        self._forward(site, origin, cleanup)
        await asyncio.gather(runtime.expose(site.front.port), runtime.expose(site.named.port))
        try:
            async with asyncio.timeout(self._settings.start_timeout):
                while not await self._answers(origin):
                    self.require_alive()
                    await asyncio.sleep(_POLL_SECONDS)
        except TimeoutError:
            raise HarnessError(
                f"the {self.stack} did not answer within {self._settings.start_timeout:g} s; "
                "it must listen at the address in HOST and PORT",
                str(program.log),
            ) from None

    async def _launch(
        self, site: RunningServer, runtime: Runtime, cleanup: AsyncExitStack
    ) -> Program:
        settings = self._settings
        if settings.image or settings.dockerfile:
            site.port = settings.port
            command, environment = self._filled_in(site, "0.0.0.0")
            image = OwnImage(settings.name, settings.image, settings.dockerfile, settings.context)
            return await runtime.launch_own(image, command, environment, site.port)
        # All traffic passes the gateway, so a command can serve clients that are in containers.
        here = ProcessRuntime(progress=print)
        cleanup.push_async_callback(here.close)
        site.port = here.reserve_port(held=False)
        command, environment = self._filled_in(site, LOOPBACK)
        return await here.start(command, self.stack.folder, os.environ | environment)

    def _filled_in(self, site: RunningServer, host: str) -> tuple[list[str], dict[str, str]]:
        values = {"host": host, "port": str(site.port), "url": site.public_url}

        def fill(text: str) -> str:
            return re.sub(r"\{(host|port|url)\}", lambda name: values[name[1]], text)

        templates = {"HOST": "{host}", "PORT": "{port}", "PUBLIC_URL": "{url}"} | self._settings.env
        environment = self._passed | {name: fill(text) for name, text in templates.items()}
        return list(map(fill, self._settings.command or [])), environment

    async def _answers(self, origin: str) -> bool:
        try:
            async with self._http.stream("GET", origin + CARD_PATH):
                return True
        except httpx.TransportError:
            return False
