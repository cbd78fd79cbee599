"""Tasks at work: polling, cancel, resubscribe and push notifications."""

from a2a_interop._core.case import probes
from a2a_interop._core.cells import for_each_sdk, in_real_pairs, of_servers
from a2a_interop._results import Result
from a2a_interop._subjects.tasks import running_task_checks as checks
from a2a_interop._subjects.tasks import running_task_scenarios as held
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    in_real_pairs(probes(held.POLLED[0], checks.polling)),
    for_each_sdk(probes(held.POLLED[1:], checks.polling)),
    in_real_pairs(probes(held.CANCELED[0], checks.cancel_stops_work)),
    for_each_sdk(probes(held.CANCELED[1:], checks.cancel_stops_work)),
    in_real_pairs(probes(held.RESUMED[0], checks.resubscribe)),
    for_each_sdk(probes(held.RESUMED[1:], checks.resubscribe)),
    in_real_pairs(probes(held.PUSHED[0], checks.delivered)),
    of_servers(probes(held.PUSHED[0], checks.authorization, checks.token)),
    for_each_sdk(probes(held.PUSHED[1:], checks.delivered)),
)
def test_running_task(result: Result) -> None:
    assert_acceptable(result)
