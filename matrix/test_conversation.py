"""Conversations: memory, questions, failures, and calls that overlap."""

from a2a_interop._core.case import probes
from a2a_interop._core.cells import against_reference, for_each_sdk, in_real_pairs, of_servers
from a2a_interop._results import Result
from a2a_interop._subjects.conversations import checks
from a2a_interop._subjects.conversations import scenarios as turns
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    in_real_pairs(probes(turns.REMEMBERING, checks.memory)),
    against_reference(probes(turns.NEW_CONTEXT, checks.contexts_apart)),
    in_real_pairs(probes(turns.QUESTIONED[0], checks.input_required)),
    for_each_sdk(probes(turns.QUESTIONED[1:], checks.input_required)),
    in_real_pairs(probes(turns.FAILING[0], checks.failure_reported)),
    of_servers(probes(turns.FAILING, checks.failure_private)),
    against_reference(probes(turns.OVERLAPPING, checks.concurrent)),
)
def test_conversation(result: Result) -> None:
    assert_acceptable(result)
