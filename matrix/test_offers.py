"""What a card offers beyond JSON-RPC: other bindings, an extended card and an extension."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("capabilities")
async def test_offer(case: SelectedCase, client: StartedClient, server: StartedServer) -> None:
    assert_acceptable(*await case.judge(client, server))
