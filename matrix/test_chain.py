"""Caller, middle and end: what comes through an agent that delegates. Selected by --chains."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("chains")
async def test_chain(case: SelectedCase, client: StartedClient, server: StartedServer) -> None:
    assert_acceptable(*await case.judge(client, server))
