"""What a card offers beyond JSON-RPC: other bindings, an extended card and an extension."""

from a2a_interop._core.case import probes
from a2a_interop._core.cells import for_each_sdk, in_real_pairs, of_servers
from a2a_interop._results import Result
from a2a_interop._subjects.capabilities import offer_checks as checks
from a2a_interop._subjects.capabilities import offer_scenarios as offers
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    in_real_pairs(probes(offers.BOUND, checks.binding)),
    of_servers(probes(offers.COMPARED, checks.bindings_agree)),
    in_real_pairs(probes(offers.EXTENDED_CARD[0], checks.extended)),
    for_each_sdk(probes(offers.EXTENDED_CARD[1:], checks.extended)),
    in_real_pairs(probes(offers.WITH_EXTENSION[0], checks.extension)),
    for_each_sdk(probes(offers.WITH_EXTENSION[1:], checks.extension)),
)
def test_offer(result: Result) -> None:
    assert_acceptable(result)
