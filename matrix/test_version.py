"""A2A-Version as clients send it, and as servers read it."""

from a2a_interop._core.case import Probe, probes
from a2a_interop._results import Result
from a2a_interop._subjects.calls import scenarios as calls
from a2a_interop._subjects.versions import header_checks as version
from a2a_interop._subjects.versions import header_scenarios as versions
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(calls.PLAIN, version.header_sent),
    probes(versions.EXPLICIT_LEGACY, version.explicit_legacy),
    probes(versions.IMPOSSIBLE, version.impossible),
    [Probe(versions.MISMATCHED, version.none_in_common, without_common_version=True)],
)
def test_version(result: Result) -> None:
    assert_acceptable(result)
