"""The agents to compare: deployed ones, the user's own servers and our server stacks."""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

import httpx

from a2a_interop._compare.comparison import Contestant, content_hash
from a2a_interop._config import OwnServer, Target, is_local, target_of
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.ingress import set_header
from a2a_interop._kit.listening import bind, listening
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import AgentStack, configured_stacks, is_target
from a2a_interop._peers.platform import Platform
from a2a_interop._results import REFERENCE
from a2a_interop._runner.stacks import RunningStacks, target_stack
from a2a_interop._runtimes import choose_runtime
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._text import quote, visible
from a2a_interop._user_files import first_repeated


@dataclass(frozen=True)
class Model:
    """At an OpenAI-compatible endpoint."""

    url: str
    name: str
    key: str = field(default="", repr=False)

    @classmethod
    def of(cls, option: str, url: str, name: str, *key_variables: str) -> "Model":
        try:
            address = httpx.URL(target_of({"url": url}).url)
        except UsageError:
            raise UsageError(
                f"{option}: expected a URL such as http://127.0.0.1:11434/v1"
            ) from None
        if address.userinfo or address.query:
            advice = f"put the key in {key_variables[0]}"
            raise UsageError(f"{option}: give an address with no password or query, and {advice}")
        keys = {each: os.environ.get(each, "").strip() for each in key_variables}
        variable, key = next((each for each in keys.items() if each[1]), ("", ""))
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{variable} holds characters that a header cannot carry")
        return cls(str(address).rstrip("/").removesuffix("/chat/completions"), name.strip(), key)


def choose_servers(
    targets: Sequence[Target], names: Sequence[str], config: Path | None
) -> list[StackVariant]:
    """With none named, all that the configuration lists, or else our core stacks."""
    own = [each for each in configured_stacks(config) if each.role == "server"] if config else []
    shipped = [each for each in shipped_stacks() if each.role == "server"]
    catalogue = Catalogue([*shipped, *own])
    if not names and not targets:
        core = [each for each in shipped if each.manifest.core and each.name != REFERENCE]
        names = [each.name for each in own or core]
    servers = [target_stack(target).variants[""] for target in targets]
    servers += dict.fromkeys(catalogue.find("server", name) for name in names)
    if name := first_repeated(each.name for each in servers):
        raise UsageError(f"two agents are called {quote(name)}; name them apart")
    return servers


class Contestants:
    def __init__(
        self,
        servers: Sequence[StackVariant],
        limits: Mapping[str, Any],
        model: Model | None,
        runtime: str,
        say: Callable[[str], None],
    ) -> None:
        """Raises UsageError if a secret is missing. Starts and sends nothing."""
        self._limits, self._model = limits, model
        self._servers = {visible(each.name): self._limited(each) for each in servers}
        stacks = [each.stack for each in self._servers.values()]
        if model and all(isinstance(each, AgentStack) for each in stacks):
            raise UsageError("--model-url is for our server stacks; name them with --server")
        for stack in stacks:
            if isinstance(stack, AgentStack):
                stack.require_secrets()
        run_id = secrets.token_hex(6)
        has_builds = any(map(_may_need_a_container, servers))
        chosen = choose_runtime(runtime, run_id, say)[0] if has_builds else ProcessRuntime(say)
        self._stacks = RunningStacks(chosen, run_id, Catalogue([]))
        self.redactor = self._stacks.redactor
        self.redactor.add(model.key if model else "")
        for stack in filter(is_target, stacks):
            self._stacks.deployed(stack)
        self.all = list(map(self._describe, self._servers.values()))
        self._cleanup = AsyncExitStack()

    def _limited(self, server: StackVariant) -> StackVariant:
        if not isinstance(stack := server.stack, AgentStack):
            return server
        return replace(stack, settings=stack.settings.model_copy(update=self._limits)).variants[""]

    def _describe(self, server: StackVariant) -> Contestant:
        stack, model, name = server.stack, self._model, server.name
        if not isinstance(stack, AgentStack):
            return Contestant(
                name=name,
                setup_hash=content_hash(model and (model.url, model.name)),
                is_scripted=model is None,
                given_model=model and model.name,
            )
        if isinstance(settings := stack.settings, Target):
            setup: object = self._stacks.deployed(stack).address
        else:
            setup = [settings.image, settings.command, settings.env]
        return Contestant(name=name, setup_hash=content_hash(setup))

    async def start(self, wanted: Sequence[Contestant]) -> None:
        """Side by side. For one that does not start, `agent` raises HarnessError."""
        stacks = {self._servers[each.name].stack for each in wanted}
        ours = [each for each in stacks if not isinstance(each, AgentStack)]
        if self._model and ours:
            self._stacks.server_environment = await self._environment_for(self._model)
        await self._stacks.boot(filterfalse(is_target, stacks))
        for stack in ours if self._model else ():
            with suppress(HarnessError):
                if (await self._stacks.server(stack)).latest_facts.model != "real":
                    raise UsageError(f"--model-url: the {stack} has only the scripted model")

    async def _environment_for(self, model: Model) -> dict[str, str]:
        url, runtime = httpx.URL(model.url), self._stacks.runtime
        if runtime.name == "docker" and is_local(url.host):
            if url.scheme == "https":
                raise UsageError("--model-url: https on this machine needs --runtime process")
            # A container knows this machine by another name, which a server like Ollama refuses.
            forwarder, socket = Forwarder(model.url), bind()
            self._cleanup.push_async_callback(forwarder.aclose)
            app = set_header("Host", url.netloc.decode())(forwarder)
            await self._cleanup.enter_async_context(listening(app, socket))
            port = socket.getsockname()[1]
            url = url.copy_with(host=await runtime.expose(port), port=port)
        settings = {"URL": str(url), "NAME": model.name, "KEY": model.key}
        return {f"A2A_INTEROP_MODEL_{name}": value for name, value in settings.items() if value}

    async def agent(self, contestant: Contestant) -> Agent:
        server = self._servers[contestant.name]
        if isinstance(server.stack, AgentStack):
            agent = await self._stacks.agent(server)
            if not is_target(server.stack) and agent.card and not agent.endpoints:
                advice = "it must name the address in PUBLIC_URL"
                raise HarnessError(f"its card offers no interface that we can call; {advice}")
            return agent
        target = Target(url=self._stacks.running(server).url, **self._limits)
        agent = Agent(target, Platform(), self.redactor)
        self._cleanup.push_async_callback(agent.close)
        return agent

    async def close(self) -> None:
        try:
            await self._cleanup.aclose()
        finally:
            await self._stacks.close()


def _may_need_a_container(server: StackVariant) -> bool:
    if not isinstance(stack := server.stack, AgentStack):
        return True
    own = stack.settings
    return isinstance(own, OwnServer) and bool(own.image or own.dockerfile)
