"""Tasks at work: polling, cancel, resubscribe and push notifications."""

from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from fixtures.stacks import SelectedCase, each_check_of


@each_check_of("tasks", "streams", "push")
async def test_running_task(
    case: SelectedCase, client: StartedClient, server: StartedServer
) -> None:
    assert_acceptable(*await case.judge(client, server))
