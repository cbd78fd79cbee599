"""A user's agent that fails as a known defect does. tests/defects/test_advice.py has real ones."""

import pytest

from a2a_interop._accepted import Accepted
from a2a_interop._config import target_of
from a2a_interop._gate import decide
from a2a_interop._runner.check import check_target
from a2a_interop._selftest import all_proofs

PROOFS = {each.name: each for each in all_proofs()}


@pytest.fixture
def checked(without_waiting):
    async def run(proof, accepted):
        async with PROOFS[proof].peer.as_target() as settings:
            return await check_target(target_of(settings | {"name": "mine"}), accepted)

    return lambda proof, accepted=(): without_waiting(run(proof, accepted))


def named(results):
    return {each.check: each.known for each in results.results if each.verdict == "fail"}


def test_a_distinctive_failure_is_named_and_not_excused(checked):
    results = checked("called: 0.0.0.0")

    assert named(results) == {"card/address-reach": "card-names-bind-address"}
    assert [(each.id, each.class_) for each in results.defects] == [
        ("card-names-bind-address", "pitfall")
    ]
    assert decide(results).code == 1


def test_it_can_be_accepted(checked):
    entry = Accepted(check="card/address-reach", client="reference", server="mine", reason="Later")

    assert decide(checked("called: 0.0.0.0", [entry.defect])).code == 0
