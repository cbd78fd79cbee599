"""What a run was asked to do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from a2a_interop._accepted import load_accepted
from a2a_interop._config import Target
from a2a_interop._core import Cell, Check, Need
from a2a_interop._core.case import Case, case_id
from a2a_interop._defects.entries import shipped_defects
from a2a_interop._defects.known import KnownDefects
from a2a_interop._errors import UsageError
from a2a_interop._peers.agent_stack import AgentStack, configured_stacks
from a2a_interop._peers.running_server import CONFORMANCE, is_checked_for_conformance
from a2a_interop._platforms.choice import ChosenPlatforms
from a2a_interop._report import make_report_folder
from a2a_interop._results import REFERENCE, VIA, Role, Shard
from a2a_interop._runner.catalogue import agent_cases, pair_cases
from a2a_interop._runner.stacks import target_stack
from a2a_interop._runtimes.pinning import require_usable_sources
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.middles import middles_of
from a2a_interop._stacks.pins import Pins
from a2a_interop._stacks.stack import Stack, StackVariant
from a2a_interop._text import quote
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


def _can_end_a_chain(server: StackVariant) -> bool:
    return server.stack.manifest.scripted


@dataclass(frozen=True)
class Plan:
    out: Path
    runtime: str = "auto"
    client_names: Sequence[str] = ()
    server_names: Sequence[str] = ()
    everything: bool = False
    chains: bool = False
    """The rows are middles in place of clients, and the columns are the ends."""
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
        platforms = ChosenPlatforms(self.platforms, self.config)
        stacks = [*shipped_stacks(), *self._own_stacks]
        stacks += middles_of(stacks) if self.chains else []
        stacks = [platforms.before(each).pinned(self.pins) for each in stacks]
        return Catalogue([*stacks, *map(target_stack, self.targets)], platforms.gateways)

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
        if self.chains:
            return self._middles
        own = {each.name for each in self._own_stacks}
        for name in self.client_names:
            if name.lower().startswith(VIA) and re.split("[+@]", name.lower())[0] not in own:
                raise UsageError(
                    f"{quote(name)} is named as the middle of a chain is; add --chains"
                )
        return self.catalogue.select("client", self.client_names or self._usual("client"))

    @property
    def _middles(self) -> list[StackVariant]:
        """Each may be named as its server stack is."""
        middles = [each for each in self.catalogue.stacks("client") if each.is_middle]
        known = [each.name for each in middles]
        names = [VIA + name.lower().removeprefix(VIA) for name in self.client_names]
        for name in names:
            if re.split("[+@]", name)[0] not in known:
                raise UsageError(f"no middle named {quote(name)}; {suggestion(name, known)}")
        own = {VIA + each.name for each in self._own_stacks}
        usual = (
            each for each in middles if self.everything or each.manifest.core or each.name in own
        )
        return self.catalogue.select("client", names or [each.name for each in usual])

    @cached_property
    def _all_servers(self) -> list[StackVariant]:
        names = [*self.server_names, *(target.label for target in self.targets)]
        if not names or (self.everything and not self.server_names):
            names += self._usual("server")
        servers = self.catalogue.select("server", names)
        is_named = self.server_names or self.targets
        return [each for each in servers if is_named or not self.chains or _can_end_a_chain(each)]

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

    def as_named(self, role: Role) -> list[StackVariant]:
        """The stacks as shipped, and the variants that were asked for by name."""
        if self.chains:
            return []
        variants = self.clients if role == "client" else self.servers
        names = {
            name.lower() for name in (self.client_names if role == "client" else self.server_names)
        }
        return [each for each in variants if not each.variant_name or each.name in names]

    @property
    def reference(self) -> StackVariant:
        return self.catalogue.find("client", REFERENCE)

    def validate(self) -> None:
        """Raises UsageError now, before anything starts."""
        _ = self.known
        if self.chains:
            self._validate_chains()
        variants = [*self.clients, *self._all_servers]
        packages = sorted({name for each in variants for name in each.stack.packages})
        for package in sorted(self.pins.packages.difference(packages)):
            hint = suggestion(package, packages) if packages else "leave it out"
            raise UsageError(f"--pin: no stack of this run uses {package}; {hint}")
        for variant in variants:
            require_usable_sources(variant.stack)
        for variant in self.servers:
            if isinstance(variant.stack, AgentStack):
                variant.stack.require_secrets()
        make_report_folder(self.out)

    def _validate_chains(self) -> None:
        if self.platforms:
            raise UsageError("--chains cannot be combined with --platform; make two runs")
        for server in self._all_servers:
            if not _can_end_a_chain(server):
                raise UsageError(
                    f"{server.name} cannot end a chain, since it does not follow our script; "
                    "name a server stack, or leave out --chains"
                )

    def pair_cases(self, checks: Sequence[Check[Any]]) -> Iterator[Case]:
        of_pairs = [c for c in checks if any(Need.CLIENT in each.needs for each in c.on)]
        for server in self.servers:
            for client in self.clients:
                yield from pair_cases(Cell(client, server), of_pairs)

    def agent_cases(self) -> Iterator[Case]:
        """A user's agent is always checked, and a server stack if the reference client runs."""
        for server in self.servers:
            is_users = isinstance(server.stack, AgentStack) and not server.variant_name
            if is_users or (is_checked_for_conformance(server) and self.reference in self.clients):
                yield from agent_cases(Cell(self.reference, server))

    @staticmethod
    def item_id(case: Case) -> str:
        """What -k selects it by. A user's agent is checked whole or not at all."""
        is_whole = not case.is_of_a_pair and isinstance(case.cell.server.stack, AgentStack)
        return case_id(CONFORMANCE, "", case.cell) if is_whole else case.id

    @property
    def _pin_flags(self) -> list[str]:
        return _repeated("--pin", self.pins.as_typed) + (["--latest"] if self.pins.latest else [])

    @property
    def selection(self) -> list[str]:
        return [
            *_repeated("--client", self.client_names),
            *_repeated("--server", self.server_names),
            *_repeated("--target", [target.label for target in self.targets]),
            *_repeated("--platform", self.platforms),
            *self._pin_flags,
            *(["--chains"] if self.chains else []),
            *(["--all"] if self.everything else []),
            *(["-k", self.keyword] if self.keyword else []),
        ]

    def rerun(self, case: Case) -> list[str]:
        client, server = case.cell
        target = next((each for each in self.targets if each.label == server.name), None)
        used = {*client.stack.packages, *server.stack.packages}
        words = [
            *(["--config", str(self.config)] if self.config else []),
            *(["--chains"] if self.chains else []),
            *("--client", client.name),
            *(
                ["--target", target.argument, *self.target_flags]
                if target
                else ["--server", server.name]
            ),
            *(["--platform", server.platform] if server.platform else []),
            *replace(self, pins=self.pins.only(used))._pin_flags,
            *(["--strict"] if self.strict else []),
        ]
        keyword = f"[{self.item_id(case)}]"
        kinds = {Need.CLIENT in each.needs for each in case.check.on}
        if len(kinds) > 1 and client.name == REFERENCE:
            # It judges the reference client's pair and the server alone, under one id.
            keyword += f" and {'not ' * case.is_of_a_pair}test_conformance"
        return ["a2a-interop", "run", *words, "-k", keyword]
