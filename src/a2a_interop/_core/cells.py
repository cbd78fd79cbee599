"""Probes for fewer cells than all, so that the whole protocol fits in a short run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from a2a_interop._core.case import Probe
from a2a_interop._results import REFERENCE
from a2a_interop._stacks.stack import StackVariant

_SHARED_SDK = "a2a-sdk"
_Rule = Callable[[StackVariant, StackVariant], bool]


@dataclass(frozen=True, kw_only=True)
class _Narrowed(Probe):
    rule: _Rule

    def applies_to(self, client: StackVariant, server: StackVariant) -> bool:
        return self.rule(client, server) and super().applies_to(client, server)


def _narrowing(rule: _Rule) -> Callable[[Sequence[Probe]], list[Probe]]:
    return lambda probes: [_Narrowed(**vars(probe), rule=rule) for probe in probes]


def _is_reference(variant: StackVariant) -> bool:
    return variant.stack.name == REFERENCE


def _has_reference(client: StackVariant, server: StackVariant) -> bool:
    return _is_reference(client) or (_is_reference(server) and not server.variant_name)


def _borrows_its_bindings(variant: StackVariant) -> bool:
    return variant.stack.manifest.sdk == _SHARED_SDK and not variant.name.startswith(_SHARED_SDK)


in_real_pairs = _narrowing(
    lambda client, server: (
        _has_reference(client, server) or not (client.variant_name or server.variant_name)
    )
)
"""Each pair of stacks as shipped. A variant meets the reference alone."""
against_reference = _narrowing(_has_reference)
"""Each client with the reference server, and each server with the reference client."""
of_servers = _narrowing(lambda client, server: _is_reference(client))
"""Each server with the reference client."""
for_each_sdk = _narrowing(
    lambda *cell: _has_reference(*cell) and not any(map(_borrows_its_bindings, cell))
)
"""As `against_reference`, without the frameworks whose bindings are a2a-sdk's own."""
