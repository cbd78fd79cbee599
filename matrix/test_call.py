"""Blocking and streaming calls: the answer, the method on the wire, and the latency."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.calls import checks as call
from a2a_interop._subjects.calls import scenarios as calls
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(calls.PLAIN, call.answer, call.method),
    probes(calls.REPEATED, call.latency),
    probes(calls.WITH_TOOL, call.tool_ran, needs=("tools",)),
)
def test_call(result: Result) -> None:
    assert_acceptable(result)
