"""A quota error that arrives as a completed answer must not pass for one."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.calls import checks as call
from a2a_interop._subjects.calls import scenarios as calls
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(calls.OUT_OF_QUOTA, call.provider_error),
)
def test_provider_error(result: Result) -> None:
    assert_acceptable(result)
