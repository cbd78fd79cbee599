"""Card-URL routing: a public URL, a bind address, a path prefix and a second address."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("card")
async def test_card(case: SelectedCase, client: StartedClient, server: StartedServer) -> None:
    assert_acceptable(*await case.judge(client, server))
