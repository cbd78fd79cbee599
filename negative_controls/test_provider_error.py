"""A quota error that arrives as a completed answer must not pass for one."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("calls", negative_controls=True)
async def test_provider_error(
    case: SelectedCase, client: StartedClient, server: StartedServer
) -> None:
    assert_acceptable(*await case.judge(client, server))
