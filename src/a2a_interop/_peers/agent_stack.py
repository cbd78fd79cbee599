"""Describes a user's agent as a stack."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from a2a_interop._config import Config, OwnServer, Target
from a2a_interop._credentials.access import open_access
from a2a_interop._errors import UsageError
from a2a_interop._redaction import Redactor
from a2a_interop._stacks.manifest import Manifest, Variant
from a2a_interop._stacks.stack import Stack, StackVariant
from a2a_interop._user_files import load_toml
from a2a_interop._wire.protocol import CURRENT, LEGACY

_AT_A_TARGET = ["call/answer:*", "call/method:*", "version/header-sent:*"]
_AT_OUR_GATEWAY = [*_AT_A_TARGET, "call/latency:", "card/routing:"]


@dataclass(frozen=True, eq=False)
class AgentStack(Stack):
    settings: Target | OwnServer = field(kw_only=True)

    @cached_property
    def variants(self) -> dict[str, StackVariant]:
        is_target = isinstance(self.settings, Target)
        as_given = Variant(
            description=self.manifest.description,
            checks=_AT_A_TARGET if is_target else _AT_OUR_GATEWAY,
        )
        variants = {"": as_given, **({} if is_target else self.added_variants)}
        return {name: StackVariant(self, name, variant) for name, variant in variants.items()}

    @cached_property
    def packages(self) -> list[str]:
        return []

    def require_secrets(self) -> None:
        """Raises UsageError if a variable or file that it names is missing."""
        target = self.settings
        if isinstance(target, OwnServer):
            for name in target.pass_env:
                if not os.environ.get(name):
                    raise UsageError(f"the {self} needs {name}, which is unset or empty")
            if target.dockerfile and not target.dockerfile.is_file():
                raise UsageError(f"the {self} names {target.dockerfile}, which is no file")
            target = target.at("http://localhost")
        open_access(target.url, target, Redactor())


def agent_stack(settings: Target | OwnServer, folder: Path) -> AgentStack:
    """`folder` is where a command runs."""
    is_target = isinstance(settings, Target)
    name = settings.label if isinstance(settings, Target) else settings.name
    manifest = Manifest.model_construct(
        description="A deployed agent." if is_target else "An agent of your own.",
        command=[],
        scripted=False,
        # Its card is not read yet, so every client tries it.
        protocols=[CURRENT, LEGACY],
    )
    return AgentStack(name, "server", folder, manifest, settings=settings)


def configured_stacks(path: Path) -> list[Stack]:
    """The user's own servers and stack folders."""
    config, folder = load_toml(path, Config), path.absolute().parent
    return [
        *(agent_stack(server.relative_to(folder), folder) for server in config.servers),
        *(Stack.load((folder / each).resolve(), "client") for each in config.stacks.clients),
        *(Stack.load((folder / each).resolve(), "server") for each in config.stacks.servers),
    ]
