"""A user's agent as a column of the matrix: one that is deployed, or one that we start."""

import asyncio
import os
import re
from contextlib import AsyncExitStack, suppress
from functools import partial

import httpx

from a2a_interop._config import OwnServer
from a2a_interop._errors import HarnessError
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.downstream import Downstream, open_downstream
from a2a_interop._peers.platform import Platform
from a2a_interop._peers.running_server import PlanServer, RunningServer, plan_server
from a2a_interop._redaction import Redactor, names_a_secret
from a2a_interop._runtimes.base import OwnImage, Program, Runtime
from a2a_interop._runtimes.process import ProcessRuntime, unused_port
from a2a_interop._stacks.stack import Stack
from a2a_interop._waiting import wait_until
from a2a_interop._wire.protocol import CARD_PATH


class AgentDeployment(Deployment):
    """A deployed target. A server that we start for the user builds on this."""

    agent: Agent

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_servers(runtime, cleanup)
        await runtime.expose(self.servers[""].front.port)
        await self.agent.discover()

    def require_alive(self) -> None:
        """A target that stops answering has failed. The harness has not."""


class OwnDeployment(AgentDeployment):
    """It is started once for each address that it is to advertise."""

    def __init__(
        self,
        stack: Stack,
        settings: OwnServer,
        http: httpx.AsyncClient,
        redactor: Redactor,
        plan: PlanServer = plan_server,
    ) -> None:
        super().__init__(stack, "", http, plan)
        self._redactor = redactor
        self._settings = settings
        self._programs: list[Program] = []
        self._downstream: Downstream | None = None
        self._passed = {name: os.environ[name] for name in settings.pass_env}
        # A command inherits the whole environment, and the end of its log may be published.
        for name, value in (os.environ | settings.env).items():
            if name in self._passed or (names_a_secret(name) and len(value) >= 8):
                redactor.add(value)

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_servers(runtime, cleanup)
        if variable := self._settings.downstream_env:
            self._downstream = await cleanup.enter_async_context(open_downstream(variable))
        for server in self.servers.values():
            await self._serve(server, runtime, cleanup)
        self.agent = Agent(self._settings.at(self.servers[""].url), Platform(), self._redactor)
        self.agent.downstream = self._downstream
        cleanup.push_async_callback(self.agent.close)
        await self.agent.discover()

    def require_alive(self) -> None:
        for program in self._programs:
            if program.ended.done():
                raise HarnessError(f"the {self.stack} ended unexpectedly", str(program.log))

    async def _serve(
        self, server: RunningServer, runtime: Runtime, cleanup: AsyncExitStack
    ) -> None:
        program = await self._launch(server, runtime, cleanup)
        program.log_stdout()
        self._programs.append(program)
        origin = f"http://{LOOPBACK}:{program.local_port(server.port)}"
        self._forward(server, origin, cleanup)
        await asyncio.gather(runtime.expose(server.front.port), runtime.expose(server.named.port))
        seconds = self._settings.start_timeout
        if not await wait_until(partial(self._answers, origin), seconds=seconds):
            raise HarnessError(
                f"the {self.stack} did not answer within {seconds:g} s; "
                "it must listen at the address in HOST and PORT",
                str(program.log),
            )

    async def _launch(
        self, server: RunningServer, runtime: Runtime, cleanup: AsyncExitStack
    ) -> Program:
        settings = self._settings
        if settings.image or settings.dockerfile:
            server.port = settings.port
            command, environment = self._filled_in(server, "0.0.0.0")
            reaches = self._downstream.port if self._downstream else None
            source = settings.image, settings.dockerfile, settings.context
            image = OwnImage(settings.name, *source, reaches)
            return await runtime.launch_own(image, command, environment, server.port)
        # All traffic passes the gateway, so a command can serve clients that are in containers.
        here = ProcessRuntime(progress=print)
        cleanup.push_async_callback(here.close)
        server.port = unused_port()
        command, environment = self._filled_in(server, LOOPBACK)
        return await here.start(command, self.stack.folder, os.environ | environment)

    def _filled_in(self, server: RunningServer, host: str) -> tuple[list[str], dict[str, str]]:
        values = {"host": host, "port": str(server.port), "url": server.public_url}

        def fill(text: str) -> str:
            return re.sub(r"\{(host|port|url)\}", lambda name: values[name[1]], text)

        templates = {"HOST": "{host}", "PORT": "{port}", "PUBLIC_URL": "{url}"} | self._settings.env
        environment = self._passed | {name: fill(text) for name, text in templates.items()}
        if self._downstream:
            environment[self._downstream.variable] = self._downstream.url
        return list(map(fill, self._settings.command or [])), environment

    async def _answers(self, origin: str) -> bool:
        self.require_alive()
        with suppress(httpx.TransportError):
            async with self._http.stream("GET", origin + CARD_PATH):
                return True
        return False
