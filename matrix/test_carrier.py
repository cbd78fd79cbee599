"""Where each server puts its reply, and what each client makes of that."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.answers import carrier_map_checks as carrier
from a2a_interop._subjects.calls import scenarios as calls
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(calls.FIXED, carrier.carrier_map, carrier.in_artifact, carrier.fixed_text),
    probes(calls.WITH_TOOL, carrier.narration, needs=("tools",)),
)
def test_carrier(result: Result) -> None:
    assert_acceptable(result)
