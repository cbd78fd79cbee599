"""A gateway that drops A2A-Version: the server may be right, and the call broken all the same."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("versions", negative_controls=True)
async def test_absent_version(
    case: SelectedCase, client: StartedClient, server: StartedServer
) -> None:
    assert_acceptable(*await case.judge(client, server))
