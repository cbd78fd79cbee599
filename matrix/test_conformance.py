"""What `a2a-interop check` runs, against each server."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of_an_agent


@each_check_of_an_agent
async def test_conformance(
    case: SelectedCase, client: StartedClient, server: StartedServer
) -> None:
    assert_acceptable(*await case.judge(client, server))
