"""Describes a user's agent as a stack."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from a2a_interop._config import (
    DEFAULT_PROMPT,
    CardFile,
    Config,
    DirectTarget,
    OwnServer,
    Prompt,
    Target,
)
from a2a_interop._core import Cell
from a2a_interop._core.cells import When
from a2a_interop._errors import UsageError
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.direct_agent import DirectAgent
from a2a_interop._peers.platform import Platform
from a2a_interop._redaction import Redactor
from a2a_interop._stacks.manifest import Manifest, Variant
from a2a_interop._stacks.stack import Stack, StackVariant
from a2a_interop._user_files import load_toml
from a2a_interop._wire.protocol import CURRENT, LEGACY

_AT_A_TARGET = [
    "call/answer:*",
    "call/default-timeout:*",
    "call/method:*",
    "version/header-sent:*",
    "task/conversation:*",
]
_AT_OUR_GATEWAY = [*_AT_A_TARGET, "call/latency:", "card/routing:"]
_DESCRIPTIONS = {
    Target: "A deployed agent.",
    DirectTarget: "A deployed agent, past its gateway.",
    CardFile: "A card on disk.",
    OwnServer: "An agent of your own.",
}
# Of the script's behaviours, this one makes a task on every stack.
_SCRIPTED = Target(
    url="localhost",
    prompts=(Prompt(text=f"chunks {DEFAULT_PROMPT}", contains=("chunk three",)),),
    thorough=True,
)


@dataclass(frozen=True, eq=False)
class AgentStack(Stack):
    settings: Target | OwnServer = field(kw_only=True)
    platform: Platform = field(kw_only=True)

    @cached_property
    def variants(self) -> dict[str, StackVariant]:
        as_given = Variant(
            description=self.manifest.description,
            checks=_AT_A_TARGET if is_target(self) else _AT_OUR_GATEWAY,
        )
        variants = {"": as_given, **({} if is_target(self) else self.added_variants)}
        return {name: StackVariant(self, name, variant) for name, variant in variants.items()}

    @cached_property
    def packages(self) -> list[str]:
        return []

    @cached_property
    def direct(self) -> "AgentStack | None":
        """The same agent at its own address. It is no column of the report."""
        if not isinstance(target := self.settings, Target) or target.direct is None:
            return None
        return agent_stack(DirectTarget.of(target, target.direct), self.folder, Platform())

    def require_secrets(self) -> None:
        """Raises UsageError if a variable or file that it names is missing."""
        if isinstance(target := self.settings, OwnServer):
            for name in target.pass_env:
                if not os.environ.get(name):
                    raise UsageError(f"the {self} needs {name}, which is unset or empty")
            if target.dockerfile and not target.dockerfile.is_file():
                raise UsageError(f"the {self} names {target.dockerfile}, which is no file")
        agent = Agent(target_of_server(self), self.platform, Redactor())
        if self.direct:
            DirectAgent(target_of_server(self.direct), agent)


def agent_stack(settings: Target | OwnServer, folder: Path, platform: Platform) -> AgentStack:
    """`folder` is where a command runs."""
    name = settings.label if isinstance(settings, Target) else settings.name
    manifest = Manifest.model_construct(
        description=_DESCRIPTIONS[type(settings)],
        command=[],
        scripted=False,
        # Its card is not read yet, so every client tries it.
        protocols=[CURRENT, LEGACY],
    )
    return AgentStack(name, "server", folder, manifest, settings=settings, platform=platform)


def settings_of(stack: Stack) -> Target | OwnServer | None:
    """None unless it is a user's agent."""
    return stack.settings if isinstance(stack, AgentStack) else None


def is_target(stack: Stack) -> bool:
    return isinstance(settings_of(stack), Target)


def past_the_gateway(cell: Cell) -> Cell | None:
    stack = cell.server.stack
    direct = stack.direct if isinstance(stack, AgentStack) else None
    return Cell(cell.client, direct.variants[""]) if direct else None


def is_orchestrator(stack: Stack) -> bool:
    settings = settings_of(stack)
    return isinstance(settings, OwnServer) and settings.downstream_env is not None


def target_of_server(stack: Stack) -> Target:
    """What it is checked with. Only a deployed target's address is known before a run."""
    settings = settings_of(stack) or _SCRIPTED
    return settings if isinstance(settings, Target) else settings.at("http://localhost")


def platform_of(cell: Cell) -> Platform:
    """The one that the user said their deployed agent is on."""
    stack = cell.server.stack
    return stack.platform if isinstance(stack, AgentStack) else Platform()


def on_platform(name: str) -> When:
    return lambda cell: platform_of(cell).name == name


def configured_stacks(path: Path) -> list[Stack]:
    """The user's own servers and stack folders."""
    config, folder = load_toml(path, Config), path.absolute().parent
    return [
        *(agent_stack(server.relative_to(folder), folder, Platform()) for server in config.servers),
        *(Stack.load((folder / each).resolve(), "client") for each in config.stacks.clients),
        *(Stack.load((folder / each).resolve(), "server") for each in config.stacks.servers),
    ]
