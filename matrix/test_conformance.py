"""What `a2a-interop check` runs, against each of the user's own agents among the servers."""

from a2a_interop._runner.run import MatrixRun
from a2a_interop._stacks.stack import StackVariant
from fixtures.outcome import assert_acceptable


def test_conformance(finished_run: MatrixRun, agent: StackVariant) -> None:
    assert_acceptable(*finished_run.results_of(agent))
