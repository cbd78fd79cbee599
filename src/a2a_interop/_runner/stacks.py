"""Starts each stack once, when it is first needed, and ends them all."""

import asyncio
import secrets
from collections.abc import Iterable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

import httpx

from a2a_interop._config import CardFile, OwnServer, Target
from a2a_interop._core import Cell
from a2a_interop._drivers.driver import Driver
from a2a_interop._errors import HarnessError
from a2a_interop._kit.script import Script
from a2a_interop._once import Once
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_deployment import AgentDeployment, OwnDeployment
from a2a_interop._peers.agent_pair import OwnPair, TargetPair
from a2a_interop._peers.agent_stack import (
    AgentStack,
    agent_stack,
    is_target,
    settings_of,
    target_of_server,
)
from a2a_interop._peers.card_on_disk import CardOnDisk
from a2a_interop._peers.chain import Chain, MiddleDeployment
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.direct_agent import DirectAgent
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.platform import Platform
from a2a_interop._peers.running_server import CONFORMANCE, RunningServer, plan_server
from a2a_interop._peers.webhooks import Receiver, Webhooks, receiving
from a2a_interop._platforms import platform_named, profiles_of
from a2a_interop._platforms.real_gateways.running import RunningGateways
from a2a_interop._redaction import Redactor
from a2a_interop._results import GatewayInfo, StackInfo
from a2a_interop._runtimes.base import Progress, Runtime
from a2a_interop._stacks.catalogue import Catalogue
from a2a_interop._stacks.stack import Stack, StackVariant


class RunningStacks:
    def __init__(
        self, runtime: Runtime, run_id: str, catalogue: Catalogue, progress: Progress = print
    ) -> None:
        self.redactor = Redactor()
        self.catalogue = catalogue
        """Where blame finds the reference stacks."""
        self.runtime = runtime
        self.server_environment: dict[str, str] = {}
        """For the server stacks that start from now on."""
        self._run_id = run_id
        self._secret = secrets.token_hex(16)
        self.script = Script(self._secret)
        self._boots = Once()
        self._shared = Once()
        self._cleanup = AsyncExitStack()
        # Only ever plain HTTP to loopback, so no roots are loaded and no proxy applies.
        # A connection is not used again, since a server may be closing it.
        limits = httpx.Limits(max_keepalive_connections=0)
        self._http = httpx.AsyncClient(verify=False, trust_env=False, timeout=30, limits=limits)
        self._cleanup.push_async_callback(runtime.close)
        self._cleanup.push_async_callback(self._http.aclose)
        self._gateways = RunningGateways(self._cleanup, self.redactor, progress)
        self._drivers: dict[Stack, Driver] = {}
        self._deployments: dict[Stack, Deployment] = {}
        self._targets: dict[Stack, Agent] = {}

    async def client(self, stack: Stack) -> Driver:
        async def boot() -> Driver:
            launch = partial(self.runtime.launch, stack, {})
            driver = Driver(str(stack), launch, has_sdk=stack.manifest.sdk is not None)
            await driver.start()
            self._drivers[stack] = driver
            return driver

        return await self._boots(stack, boot)

    async def server(self, stack: Stack) -> Deployment:
        async def boot() -> Deployment:
            deployment = self._deployment_of(stack)
            deployment.more_environment = self.server_environment
            await deployment.start(self.runtime, self._secret, self._cleanup)
            self._deployments[stack] = deployment
            return deployment

        return await self._boots(stack, boot)

    def _deployment_of(self, stack: Stack) -> Deployment:
        if stack.is_middle:
            return MiddleDeployment(stack, self._run_id, self._http)
        if not isinstance(stack, AgentStack):
            return Deployment(stack, self._run_id, self._http, self._plan_server)
        if isinstance(stack.settings, OwnServer):
            return OwnDeployment(
                stack, stack.settings, self._http, self.redactor, self._plan_server
            )
        deployment = AgentDeployment(stack, "", self._http)
        deployment.agent = self.deployed(stack)
        return deployment

    async def _plan_server(
        self, variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
    ) -> RunningServer:
        if not variant.platform:
            return await plan_server(variant, runtime, cleanup)
        if gateway := self.catalogue.gateways.get(variant.platform):
            return await self._gateways.plan(gateway, variant, runtime, cleanup)
        profile = profiles_of(variant.platform)[variant.variant_name]
        return await profile.plan(variant, runtime, cleanup)

    def deployed(self, stack: Stack) -> Agent:
        """A target, which needs no starting."""
        assert isinstance(stack, AgentStack) and isinstance(stack.settings, Target)
        if stack not in self._targets:
            kind = CardOnDisk if isinstance(stack.settings, CardFile) else Agent
            agent = kind(stack.settings, stack.platform, self.redactor)
            self._cleanup.push_async_callback(agent.close)
            if stack.direct:
                agent.direct = DirectAgent(target_of_server(stack.direct), agent)
                self._targets[stack.direct] = agent.direct
                self._cleanup.push_async_callback(agent.direct.close)
            self._targets[stack] = agent
        return self._targets[stack]

    async def agent(self, server: StackVariant) -> Agent:
        agent, settings = await self._agent(server), settings_of(server.stack)
        is_contained = isinstance(settings, OwnServer) and (settings.image or settings.dockerfile)
        expose = self.runtime.expose if settings is None or is_contained else None
        agent.webhooks = Webhooks(agent.target, self._receiver_at, expose)
        if agent.downstream:
            ours = [each for each in self.catalogue.stacks("server") if each.manifest.core]
            # Now, since a first build must not use up the agent's deadline.
            await self.boot(ours)
            agent.downstream.servers = {each.name: partial(self.server, each) for each in ours}
        return agent

    async def _receiver_at(self, host: str, port: int) -> Receiver:
        """Agents share one at a port that the user chose."""
        listen = partial(self._cleanup.enter_async_context, receiving(host, port))
        return await (self._shared((host, port), listen) if port else listen())

    async def _agent(self, server: StackVariant) -> Agent:
        if is_target(server.stack):
            return self.deployed(server.stack)
        deployment = await self.server(server.stack)
        if isinstance(deployment, AgentDeployment):
            return deployment.agent
        if not (twin := self.running(server).conformance_twin):
            raise HarnessError(f'the server {server.name} has no "{CONFORMANCE}:" among its checks')
        target = target_of_server(server.stack).model_copy(update={"url": twin.url})
        agent = Agent(target, Platform(), self.redactor, deployment, twin)
        self._cleanup.push_async_callback(agent.close)
        return agent

    async def pair(self, cell: Cell) -> Pair:
        client, server = cell
        driver, deployment = await asyncio.gather(
            self.client(client.stack), self.server(server.stack)
        )
        await self.running(server).require_ready()
        rest = self.running(server), self.script, self.runtime, self._shared
        if not isinstance(deployment, AgentDeployment):
            return Pair(client, driver, deployment, *rest)
        return (TargetPair if is_target(server.stack) else OwnPair)(
            client, driver, deployment, *rest
        )

    async def peer(self, cell: Cell) -> Pair | Chain:
        """What the cell's scenarios are played on."""
        if not cell.client.stack.is_middle:
            return await self.pair(cell)
        middle, end = await asyncio.gather(*(self.server(each.stack) for each in cell))
        assert isinstance(middle, MiddleDeployment)
        link = await self._shared(
            cell, partial(middle.link, cell.client, self.running(cell.server))
        )
        return Chain(middle, end, link, self.script, self.redactor, self._shared)

    def running(self, server: StackVariant) -> RunningServer:
        """For a server whose start was awaited. Raises HarnessError if that failed."""
        deployment: Deployment = self._boots.result(server.stack)
        return deployment.servers[server.variant_name]

    async def boot(self, stacks: Iterable[Stack]) -> None:
        """Side by side. A stack that fails raises again for each cell that needs it."""
        boots = (
            self.server(each) if each.role == "server" or each.is_middle else self.client(each)
            for each in stacks
        )
        await asyncio.gather(*boots, return_exceptions=True)

    def versions(self, stack: Stack) -> dict[str, str]:
        if driver := self._drivers.get(stack):
            return driver.hello.versions if driver.hello else {}
        deployment = self._deployments.get(stack)
        return deployment.latest_facts.versions if deployment and stack.manifest.scripted else {}

    def describe(self, variant: StackVariant) -> StackInfo:
        """Versions, model and tool calls are the stack's own word, or absent."""
        stack = variant.stack
        info = StackInfo(
            name=variant.name,
            role=stack.role,
            description=variant.description,
            sdk=stack.manifest.sdk,
            versions=self.versions(stack),
            sources=stack.pins.sources_as_named(self.versions(stack)),
        )
        if (name := variant.platform or "") in self.catalogue.gateways:
            info.gateway = GatewayInfo(name=name, version=self._gateways.versions.get(name))
        deployment = self._deployments.get(stack)
        if agent := self._targets.get(stack):
            agent.describe(info)
            info.url = self.redactor.text(agent.address)
        elif isinstance(deployment, AgentDeployment):
            deployment.agent.describe(info)
        elif deployment:
            info.model = deployment.latest_facts.model
            info.tool_calls = (
                None if variant.variant_name else len(deployment.latest_facts.tool_calls)
            )
        return info

    async def close(self) -> None:
        async with self._cleanup:
            await self._shared.cancel()
            await self._boots.cancel()
            for deployment in self._deployments.values():
                if deployment.stack.manifest.scripted:
                    with suppress(HarnessError):
                        await deployment.facts()


def target_stack(target: Target) -> AgentStack:
    return agent_stack(target, Path(), platform_named(target.platform))
