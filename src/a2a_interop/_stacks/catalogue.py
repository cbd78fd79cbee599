"""Finds the stacks, and picks those that a run asks for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from a2a_interop._errors import UsageError
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._results import REFERENCE, Role
from a2a_interop._stacks.gateway import Gateway
from a2a_interop._stacks.pins import LATEST, VERSION, Pins
from a2a_interop._stacks.stack import MANIFEST, Stack, StackVariant
from a2a_interop._text import quote
from a2a_interop._user_files import suggestion

ROLES: tuple[Role, Role] = ("client", "server")
_AT_A_VERSION = re.compile(rf"([^@+]+)@({VERSION})(\+.*)?")


def shipped_stacks() -> list[Stack]:
    return [
        Stack.load(manifest.parent, role)
        for role in ROLES
        for manifest in sorted(SUITE_ROOT.glob(f"{role}s/*/{MANIFEST}"))
    ]


class Catalogue:
    def __init__(self, stacks: Iterable[Stack], gateways: Iterable[Gateway] = ()) -> None:
        self.gateways = {each.name: each for each in gateways}
        self._stacks: dict[tuple[Role, str], Stack] = {}
        for stack in sorted(stacks, key=lambda stack: stack.name == REFERENCE):
            if self._stacks.setdefault((stack.role, stack.name), stack) is not stack:
                raise UsageError(f"two {stack.role}s are called {quote(stack.name)}; rename yours")

    def stacks(self, role: Role) -> list[Stack]:
        return [stack for stack in self._stacks.values() if stack.role == role]

    def find(self, role: Role, name: str) -> StackVariant:
        """By `NAME`, `NAME+VARIANT`, `NAME@VERSION` or `NAME@VERSION+VARIANT`."""
        if versioned := _AT_A_VERSION.fullmatch(name.lower()):
            self._add_version(self.find(role, versioned[1]).stack, versioned[2])
        variants = {
            variant.name: variant
            for stack in self.stacks(role)
            for variant in stack.variants.values()
        }
        if variant := variants.get(name) or variants.get(name.lower()):
            return variant
        shown = [each for each in variants if "+" in name or "+" not in each]
        raise UsageError(f"no {role} named {quote(name)}; {suggestion(name, shown)}")

    def _add_version(self, stack: Stack, version: str) -> None:
        if not stack.packages:
            raise UsageError(f"the {stack} has no package whose version could be chosen")
        pins = Pins(latest=True)
        if version != LATEST:
            pins = stack.pins.with_version(stack.packages[0], version)
        name = f"{stack.name}@{version}"
        self._stacks.setdefault((stack.role, name), replace(stack, name=name, pins=pins))

    def select(self, role: Role, names: Sequence[str]) -> list[StackVariant]:
        """A stack's name brings its variants along."""
        chosen: list[StackVariant] = []
        for name in names:
            variant = self.find(role, name)
            chosen += [variant] if variant.variant_name else variant.stack.variants.values()
        return list(dict.fromkeys(chosen))
