"""A probe is a check bound to the scenario that it reads. A case is a probe in one cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from a2a_interop._core.check import Check, ResultLabel
from a2a_interop._core.scenario import Scenario
from a2a_interop._stacks.manifest import Feature
from a2a_interop._stacks.stack import StackVariant

_Seen = TypeVar("_Seen")


@dataclass(frozen=True)
class Probe:
    scenario: Scenario[Any]
    check: Check[Any]
    needs: tuple[Feature, ...] = ()
    only_server: str | None = None
    """A server's name, or `+variant` for that variant of any server."""
    without_common_version: bool = False
    """Only for stacks that share no protocol version. No other probe runs for those."""

    def applies_to(self, client: StackVariant, server: StackVariant) -> bool:
        if self.only_server not in (None, server.name, f"+{server.variant_name}"):
            return False
        if not (server.stack.manifest.scripted or self.scenario.any_agent):
            return False
        if not client.shares_protocol_with(server):
            return (
                self.without_common_version and not client.variant_name and not server.variant_name
            )
        if self.without_common_version:
            return False
        return all(
            each.takes_part_in(self.check.id, self.scenario.case) for each in (client, server)
        )


def probes(
    scenarios: Scenario[_Seen] | Sequence[Scenario[_Seen]],
    *checks: Check[_Seen],
    needs: tuple[Feature, ...] = (),
    only_server: str | None = None,
) -> list[Probe]:
    return [
        Probe(scenario, check, needs, only_server)
        for check in checks
        for scenario in ([scenarios] if isinstance(scenarios, Scenario) else scenarios)
    ]


def case_id(check: str, case: str, client: StackVariant, server: StackVariant) -> str:
    """Holds only the characters that pytest's -k takes."""
    words = filter(None, (check, case, "from", client.name, "to", server.name))
    return re.sub(r"[^\w:+./-]+", "-", ":".join(words), flags=re.ASCII)


@dataclass(frozen=True)
class Case:
    probe: Probe
    client: StackVariant
    server: StackVariant

    @cached_property
    def id(self) -> str:
        """What -k matches, such as `call/answer:blocking:from:google-adk:to:a2a-sdk`."""
        return case_id(self.probe.check.id, self.probe.scenario.case, self.client, self.server)

    @property
    def subject(self) -> ResultLabel:
        return ResultLabel(self.client.name, self.server.name, self.probe.scenario.case)

    @property
    def declared_absent(self) -> str | None:
        """Why the case cannot run, if a stack has said so beforehand."""
        for variant in (self.client, self.server):
            for feature in (*self.probe.scenario.needs, *self.probe.needs):
                if reason := variant.lacks.get(feature):
                    return f"the {variant.stack.role} {variant.name} lacks {feature}: {reason}"
        return None
