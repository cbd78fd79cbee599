"""Anonymous callers and wrong credentials, at the card and at the call."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.auth import bearer_checks as auth
from a2a_interop._subjects.auth import bearer_scenarios as guarded
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(guarded.ENFORCED, auth.anonymous_card, auth.wrong_card, needs=("discovery",)),
    probes(guarded.ENFORCED, auth.anonymous_call, auth.wrong_call),
    probes(guarded.NOT_ENFORCED, auth.open_ingress_detected),
)
def test_strangers(result: Result) -> None:
    assert_acceptable(result)
