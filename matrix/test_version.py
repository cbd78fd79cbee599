"""A2A-Version as clients send it, and as servers read it."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("versions")
async def test_version(case: SelectedCase, client: StartedClient, server: StartedServer) -> None:
    assert_acceptable(*await case.judge(client, server))
