"""Binds each of the reference server's cases to its check."""

from dataclasses import dataclass

from a2a_interop._core.case import Probe
from a2a_interop._core.check import REGISTRY
from a2a_interop._reference.cases import all_cases
from a2a_interop._reference.cases.case import ClientCase
from a2a_interop._reference.cases.endings import next_turn_after_a_task
from a2a_interop._results import REFERENCE, with_variant
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.clients import checks
from a2a_interop._subjects.clients.scenarios import ONE_ERROR_TWICE, scenario_of
from a2a_interop._wire.protocol import CURRENT

_LEGACY_REFERENCE = with_variant(REFERENCE, "legacy-card")


@dataclass(frozen=True)
class ClientProbe(Probe):
    """Runs once a client: in the reference column, or in its 0.3 one if the client needs that."""

    only_current: bool = False

    def applies_to(self, client: StackVariant, server: StackVariant) -> bool:
        is_current = CURRENT in client.protocols
        return (
            server.name == (REFERENCE if is_current else _LEGACY_REFERENCE)
            and (is_current or not self.only_current)
            and client.takes_part_in(self.check.id, self.scenario.case)
        )


def probes_of(case: ClientCase) -> list[Probe]:
    return [
        ClientProbe(scenario_of(case, mode), REGISTRY[case.check], only_current=case.only_current)
        for mode in case.modes
    ]


CASES = [probe for case in all_cases().values() for probe in probes_of(case)]
REQUESTS: list[Probe] = [
    ClientProbe(scenario_of(next_turn_after_a_task, mode), checks.request_shape)
    for mode in next_turn_after_a_task.modes
]
ERROR_TYPE: list[Probe] = [ClientProbe(ONE_ERROR_TWICE, checks.error_type_kept)]
