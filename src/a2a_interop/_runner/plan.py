"""What a run was asked to do."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from a2a_interop._accepted import load_accepted
from a2a_interop._config import Target
from a2a_interop._core.case import Case, Probe, case_id
from a2a_interop._errors import UsageError
from a2a_interop._known import KnownDefects, shipped_defects
from a2a_interop._peers.agent_stack import AgentStack, agent_stack, configured_stacks
from a2a_interop._platforms import platform_variants
from a2a_interop._results import REFERENCE, Role, Shard
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.pins import Pins
from a2a_interop._stacks.stack import Stack, StackVariant
from a2a_interop._user_files import suggestion


def parse_shard(text: str | None) -> Shard | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard takes I/N with I from 1 to N, such as 2/4, and not {text}")
    return Shard(index=int(match[1]), count=int(match[2]))


def _repeated(flag: str, values: Sequence[object]) -> list[str]:
    return [word for value in values for word in (flag, str(value))]


@dataclass(frozen=True)
class Plan:
    out: Path
    runtime: str = "auto"
    client_names: Sequence[str] = ()
    server_names: Sequence[str] = ()
    everything: bool = False
    targets: Sequence[Target] = ()
    config: Path | None = None
    accepted: Path | None = None
    pins: Pins = field(default_factory=Pins)
    platforms: Sequence[str] = ()
    keyword: str = ""
    shard: Shard | None = None
    strict: bool = False
    target_flags: Sequence[str] = ()
    """The options that were given for the targets, as a rerun needs them."""
    live: bool = False
    """Whether the grid is drawn as it fills. A bare pytest shows its own progress."""

    @cached_property
    def _own_stacks(self) -> list[Stack]:
        return configured_stacks(self.config) if self.config else []

    @cached_property
    def catalogue(self) -> Catalogue:
        variants = {
            name: variant
            for platform in self.platforms
            for name, variant in platform_variants(platform).items()
        }
        stacks = [*shipped_stacks(), *self._own_stacks]
        stacks = [replace(each, added_variants=variants).pinned(self.pins) for each in stacks]
        return Catalogue([*stacks, *(agent_stack(target, Path()) for target in self.targets)])

    @cached_property
    def known(self) -> KnownDefects:
        return KnownDefects([*shipped_defects(), *load_accepted(self.accepted)])

    def _usual(self, role: Role) -> list[str]:
        own = {stack.name for stack in self._own_stacks if stack.role == role}
        return [
            stack.name
            for stack in self.catalogue.stacks(role)
            if self.everything or stack.manifest.core or stack.name in own
        ]

    @cached_property
    def clients(self) -> list[StackVariant]:
        return self.catalogue.select("client", self.client_names or self._usual("client"))

    @cached_property
    def _all_servers(self) -> list[StackVariant]:
        names = [*self.server_names, *(target.label for target in self.targets)]
        if not names or (self.everything and not self.server_names):
            names += self._usual("server")
        return self.catalogue.select("server", names)

    @cached_property
    def servers(self) -> list[StackVariant]:
        """A shard takes whole stacks, so that each server boots on one machine only."""
        if not self.shard:
            return self._all_servers
        stacks = list(dict.fromkeys(server.stack for server in self._all_servers))
        if self.shard.count > len(stacks):
            raise UsageError(f"--shard splits by server, so N can be {len(stacks)} at most")
        mine = stacks[self.shard.index - 1 :: self.shard.count]
        return [server for server in self._all_servers if server.stack in mine]

    @property
    def agents(self) -> list[StackVariant]:
        """The users' own among the servers, which also get what `check` runs."""
        return [
            each
            for each in self.servers
            if isinstance(each.stack, AgentStack) and not each.variant_name
        ]

    @property
    def reference(self) -> StackVariant:
        return self.catalogue.find("client", REFERENCE)

    def conformance_id(self, agent: StackVariant) -> str:
        return case_id("conformance", "", self.reference, agent)

    def validate(self) -> None:
        """Raises UsageError now, before anything starts."""
        _ = self.known
        variants = [*self.clients, *self._all_servers]
        packages = sorted({name for each in variants for name in each.stack.packages})
        for package in self.pins.versions.keys() - packages:
            hint = suggestion(package, packages) if packages else "leave it out"
            raise UsageError(f"--pin: no stack of this run uses {package}; {hint}")
        for variant in self.servers:
            if isinstance(variant.stack, AgentStack):
                variant.stack.require_secrets()
        try:
            self.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot write the report to {self.out}: {error.strerror}") from None

    def cases(self, probes: Sequence[Probe]) -> Iterator[Case]:
        for server in self.servers:
            for client in self.clients:
                for probe in probes:
                    if probe.applies_to(client, server):
                        yield Case(probe, client, server)

    @property
    def _pin_flags(self) -> list[str]:
        pins = [f"{package}=={version}" for package, version in self.pins.versions.items()]
        return _repeated("--pin", pins) + (["--latest"] if self.pins.latest else [])

    @property
    def selection(self) -> list[str]:
        return [
            *_repeated("--client", self.client_names),
            *_repeated("--server", self.server_names),
            *_repeated("--target", [target.label for target in self.targets]),
            *_repeated("--platform", self.platforms),
            *self._pin_flags,
            *(["--all"] if self.everything else []),
            *(["-k", self.keyword] if self.keyword else []),
        ]

    def rerun(self, client: StackVariant, server: StackVariant, case_id: str) -> str:
        is_target = any(target.label == server.name for target in self.targets)
        used = {*client.stack.packages, *server.stack.packages}
        pins = {name: version for name, version in self.pins.versions.items() if name in used}
        words = [
            *(["--config", str(self.config)] if self.config else []),
            *("--client", client.name, "--target" if is_target else "--server", server.name),
            *(self.target_flags if is_target else []),
            *(["--platform", server.platform] if server.platform else []),
            *replace(self, pins=replace(self.pins, versions=pins))._pin_flags,
        ]
        return shlex.join(["a2a-interop", "run", *words, "-k", f"[{case_id}]"])
