"""A caller's credential reaches the card and the call, and a refusal is reported as one."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.auth import bearer_checks as auth
from a2a_interop._subjects.auth import bearer_scenarios as guarded
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(guarded.ENFORCED, auth.credential_on_card, needs=("discovery",)),
    probes(guarded.ENFORCED, auth.credential_on_call, auth.denial_reported),
)
def test_auth(result: Result) -> None:
    assert_acceptable(result)
