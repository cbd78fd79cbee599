"""Blocking and streaming calls: the answer, the method on the wire, and the latency."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("calls", "rpc")
async def test_call(case: SelectedCase, client: StartedClient, server: StartedServer) -> None:
    assert_acceptable(*await case.judge(client, server))
