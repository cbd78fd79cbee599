"""Card-URL routing: a public URL, a bind address, a path prefix and a second address."""

from a2a_interop._core.case import probes
from a2a_interop._results import Result
from a2a_interop._subjects.card import routing_checks as card
from a2a_interop._subjects.card import routing_scenarios as routing
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    probes(routing.ROUTED, card.routing),
    probes(
        routing.ROUTED, card.error_names_cause, needs=("discovery",), only_server="+bind-address"
    ),
)
def test_card(result: Result) -> None:
    assert_acceptable(result)
