"""A gateway that drops A2A-Version: the server may be right, and the call broken all the same."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.versions import header_checks as version
from a2a_interop._subjects.versions import header_scenarios as versions
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(versions.STRIPPED, version.absent_is_legacy, version.survives_stripping),
)
def test_absent_version(result: Result) -> None:
    assert_acceptable(result)
