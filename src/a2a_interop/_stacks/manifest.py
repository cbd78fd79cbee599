"""The model of stack.toml."""

import re
from typing import Any, Literal

from pydantic import Field

from a2a_interop._stacks.pythons import DEFAULT_PYTHONS, Pythons
from a2a_interop._user_files import Table

Feature = Literal[
    "discovery",
    "streaming",
    "credentials",
    "targets",
    "tools",
    "concurrency",
    "memory",
    "input-required",
    "polling",
    "cancel",
    "subscribe",
    "push",
    "parts-in",
    "parts-out",
    "extended-card",
    "extensions",
    "rest",
    "grpc",
]
Address = Literal["public", "bind", "prefix", "split"]


class Variant(Table):
    """Another documented way to use a stack."""

    description: str
    checks: list[str] = Field(default=["*"])
    """Patterns of the `check:case` names that it takes part in."""
    options: dict[str, Any] = Field(default={})
    """Handed to the stack's own code, over the stack's `options`."""
    lacks: dict[Feature, str] | None = None
    protocols: list[str] | None = None
    address: Address = "public"
    """What a server is told about where callers reach it."""
    platform: str | None = None
    """The profile that stands before it."""


class Pinning(Table):
    """How to lock a stack for other versions, if it has no requirements.in."""

    packages: list[str] = Field(min_length=1)
    pin: list[list[str]]
    """Commands that are run in a copy of the folder, with `{package}` and `{version}`."""
    latest: list[list[str]]
    source: list[list[str]] = Field(default=[])
    """Likewise for a package that was built from a path or a git URL, and lies at `{source}`."""


class Manifest(Table):
    schema_version: Literal[1] = 1
    description: str
    sdk: str | None = None
    """The package that speaks the protocol for this stack."""
    core: bool = False
    """Whether `run` uses it without being asked."""
    scripted: bool = True
    """False for a user's own agent, which follows no script of ours."""
    protocols: list[str] = Field(default=["1.0"])
    lacks: dict[Feature, str] = Field(default={})
    """Each optional feature that it does not offer, and how one can tell."""
    answer: str = ""
    """For a client: which accessor counts as the answer, and where its docs say so."""
    marks: list[re.Pattern[str]] = Field(default=[])
    """For a server: a user's agent that sends all of these is taken to be on its framework."""
    path: str = Field(default="", pattern=r"^(/[\w.~-]+)*$")
    """For a server: where its agent is, below the public URL, if the vendor fixes that."""
    command: list[str] = Field(min_length=1)
    python: Pythons = DEFAULT_PYTHONS
    """Those on which its requirements.txt installs and runs."""
    requires: list[str] = Field(default=[])
    """Programs that the process runtime needs on PATH."""
    build: list[list[str]] = Field(default=[])
    """Commands that the process runtime runs once, in a copy of the folder."""
    pinning: Pinning | None = None
    include: list[Literal["kit", "reference"]] = Field(default=[])
    options: dict[str, Any] = Field(default={})
    variants: dict[str, Variant] = Field(default={})
