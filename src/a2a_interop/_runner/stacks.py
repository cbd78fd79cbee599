"""Starts each stack once, when it is first needed, and ends them all."""

import asyncio
import secrets
from contextlib import AsyncExitStack, suppress

import httpx

from a2a_interop._config import Target
from a2a_interop._drivers.driver import Driver
from a2a_interop._errors import HarnessError
from a2a_interop._kit.script import Script
from a2a_interop._once import Once
from a2a_interop._peers.agent_deployment import AgentDeployment
from a2a_interop._peers.agent_pair import OwnPair, TargetPair
from a2a_interop._peers.agent_stack import AgentStack
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.own_server import OwnDeployment
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.target_deployment import TargetDeployment
from a2a_interop._redaction import Redactor
from a2a_interop._results import StackInfo
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.stack import Stack, StackVariant


class RunningStacks:
    def __init__(self, runtime: Runtime, run_id: str, redactor: Redactor | None = None) -> None:
        self._redactor = redactor or Redactor()
        self.runtime = runtime
        self._run_id = run_id
        self._secret = secrets.token_hex(16)
        self.script = Script(self._secret)
        self._boots = Once()
        self._cleanup = AsyncExitStack()
        # Only ever plain HTTP to loopback, so no roots are loaded and no proxy applies.
        self._http = httpx.AsyncClient(
            verify=False, trust_env=False, timeout=30, limits=httpx.Limits(keepalive_expiry=2)
        )
        self._cleanup.push_async_callback(runtime.close)
        self._cleanup.push_async_callback(self._http.aclose)
        self._drivers: dict[Stack, Driver] = {}
        self._deployments: dict[Stack, Deployment] = {}

    async def client(self, stack: Stack) -> Driver:
        async def boot() -> Driver:
            driver = Driver(str(stack), lambda: self.runtime.launch(stack, {}))
            await driver.start()
            self._drivers[stack] = driver
            return driver

        return await self._boots(stack, boot)

    async def server(self, stack: Stack) -> Deployment:
        async def boot() -> Deployment:
            deployment = self._deployment_of(stack)
            await deployment.start(self.runtime, self._secret, self._cleanup)
            self._deployments[stack] = deployment
            return deployment

        return await self._boots(stack, boot)

    def _deployment_of(self, stack: Stack) -> Deployment:
        if not isinstance(stack, AgentStack):
            return Deployment(stack, self._run_id, self._http)
        if isinstance(stack.settings, Target):
            return TargetDeployment(stack, stack.settings, self._http, self._redactor)
        return OwnDeployment(stack, stack.settings, self._http, self._redactor)

    async def pair(self, client: StackVariant, server: StackVariant, once: Once) -> Pair:
        driver, deployment = await asyncio.gather(
            self.client(client.stack), self.server(server.stack)
        )
        rest = deployment.sites[server.variant_name], self.script, self.runtime, once
        if not isinstance(deployment, AgentDeployment):
            return Pair(client, driver, deployment, *rest)
        kind = TargetPair if isinstance(deployment, TargetDeployment) else OwnPair
        return kind(client, driver, deployment, *rest)

    async def boot(self, stacks: set[Stack]) -> None:
        """Side by side. A stack that fails raises again for each cell that needs it."""
        boots = (
            self.client(each) if each.role == "client" else self.server(each) for each in stacks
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
        )
        deployment = self._deployments.get(stack)
        if isinstance(deployment, AgentDeployment):
            deployment.describe(info)
        elif deployment:
            info.model = deployment.latest_facts.model
            info.tool_calls = (
                None if variant.variant_name else len(deployment.latest_facts.tool_calls)
            )
        return info

    async def close(self) -> None:
        async with self._cleanup:
            await self._boots.cancel()
            for deployment in self._deployments.values():
                if deployment.stack.manifest.scripted:
                    with suppress(HarnessError):
                        await deployment.facts()
