"""A user's test file whose agents are the selftest's faulty peers. test_plugin.py runs it.

Each peer meets only the checks that it must fail, since every pairing would be over 30,000 tests.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal

from a2a_interop._config import target_of
from a2a_interop._core import CARD
from a2a_interop._gate import fails_gate
from a2a_interop._kit.garbage import collect_garbage_rarely
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._selftest import all_proofs
from a2a_interop._selftest.clock import IdleTimeLoop


def needs_only_the_card(check):
    return all(each.needs in CARD for each in all_checks()[check].on)


def is_wanted(proof):
    """Each that fails `check`, and of those that only a `should` fails, the quick ones."""
    fails_check = any(all_checks()[check].level != "should" for check in proof.fails)
    return fails_check or (proof.fails and all(map(needs_only_the_card, proof.fails)))


FAULTY = [each for each in all_proofs() if hasattr(each.peer, "as_target") and is_wanted(each)]


@pytest.fixture(scope="session")
def _a2a_portal():
    """The selftest's clock, so that a busy machine changes no verdict."""
    with start_blocking_portal(backend_options={"loop_factory": IdleTimeLoop}) as portal:
        yield portal


@pytest.fixture(scope="session")
def checked_targets(_a2a_session):
    """The plugin checks an agent once a session. Here it does so early, to overlap their waits."""

    def check(number):
        serving = FAULTY[number].peer.as_target()
        with _a2a_session.portal.wrap_async_context_manager(serving) as settings:
            named = settings | {"name": f"peer-{number}"}
            if all(map(needs_only_the_card, FAULTY[number].fails)):
                named["card_only"] = True
            results = _a2a_session.results_of(target_of(named)).results
            failing = {each.check for each in results if fails_gate(each, strict=False)}
            Path(f"{number}.failing").write_text(" ".join(failing))
            return named

    collect_garbage_rarely()
    loop, targets = _a2a_session.portal.call(asyncio.get_running_loop), {}
    for is_safe in (True, False):
        loop.skip_waits(is_safe)
        numbers = [n for n, proof in enumerate(FAULTY) if proof.may_use_threads is not is_safe]
        with ThreadPoolExecutor(8) as pool:
            targets.update(zip(numbers, pool.map(check, numbers), strict=True))
    return targets


@pytest.fixture
def a2a_agent(request, checked_targets):
    return checked_targets[request.param]


@pytest.mark.parametrize(
    ("a2a_agent", "a2a_check"),
    [(number, check) for number, proof in enumerate(FAULTY) for check in proof.fails],
    indirect=True,
)
def test_conforms(a2a_check):
    a2a_check.verify()
