"""Our checks and client stacks as ordinary tests in your own repository. See docs/pytest.md.

It does nothing until a conftest.py says `pytest_plugins = ["a2a_interop.pytest_plugin"]`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import pytest
from anyio.from_thread import BlockingPortal, start_blocking_portal
from starlette.types import ASGIApp

from a2a_interop._config import Target, target_of
from a2a_interop._core.check import Blocked, Unsupported
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._pytest_session import CORE_CLIENTS, Bench, check_ids
from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._text import visible

__all__ = ["Answer", "Check", "Client", "Serve"]


@dataclass(frozen=True)
class Answer:
    """What a caller's code received."""

    text: str
    outcome: str
    """`answer`, `waiting`, `failure`, `unfinished` or `hung`."""
    error: str | None


class Check:
    """One of the checks that `a2a-interop check` runs, on each interface of the agent."""

    def __init__(self, check_id: str, bench: Bench, target: Target) -> None:
        self.id = check_id
        self._bench, self._target = bench, target

    def verify(self, *, strict: bool = False) -> None:
        """Fails, xfails or skips the test. With `strict`, a `should` failure fails it too."""
        __tracebackhide__ = True
        results, incomplete = self._bench.inspect(self._target)
        # An agent that let us learn nothing must not pass for want of a failure.
        if incomplete and self.id == "card/available":
            pytest.fail("; ".join(incomplete), pytrace=False)
        if not (mine := [result for result in results if result.check == self.id]):
            pytest.skip("it does not apply to this agent")
        assert_acceptable(*mine, strict=strict)


class Client:
    """A real client stack."""

    def __init__(self, name: str, bench: Bench, target: Target) -> None:
        self.name = name
        self._bench, self._target = bench, target

    def ask(self, text: str, *, streaming: bool = False) -> Answer:
        """Skips the test if the agent or the client has declared that it cannot do this."""
        __tracebackhide__ = True
        clean = self._bench.redactor.text
        try:
            received = self._bench.ask(self.name, self._target, text, streaming)
        except Unsupported as absent:
            pytest.skip(str(absent))
        except (Blocked, HarnessError, UsageError) as error:
            problem = f"{error}\n{getattr(error, 'log', None) or ''}".strip()
        else:
            failure = clean(str(received.error)) if received.error else None
            return Answer(clean(received.answer), received.outcome, failure)
        pytest.fail(visible(clean(problem)), pytrace=False)


class Serve:
    """Serves ASGI apps on loopback until the session ends."""

    def __init__(self, portal: BlockingPortal, cleanup: ExitStack) -> None:
        self._portal, self._cleanup = portal, cleanup

    def __call__(self, build: Callable[[str], ASGIApp], *, port: int = 0) -> str:
        """`build` gets the URL that the card must name. Returns that URL."""
        listener = self._cleanup.enter_context(bind(port))
        url = f"{origin_of(listener)}/"
        serving = listening(build(url), listener, lifespan="auto")
        self._cleanup.enter_context(self._portal.wrap_async_context_manager(serving))
        return url


@pytest.fixture(scope="session")
def _a2a_portal() -> Iterator[BlockingPortal]:
    """An event loop in a thread of its own, so that tests may be plain or async."""
    with start_blocking_portal() as portal:
        yield portal


@pytest.fixture(scope="session")
def _a2a_bench(_a2a_portal: BlockingPortal) -> Iterator[Bench]:
    yield (bench := Bench(_a2a_portal))
    bench.close()


@pytest.fixture(scope="session")
def a2a_serve(_a2a_portal: BlockingPortal) -> Iterator[Serve]:
    with ExitStack() as cleanup:
        yield Serve(_a2a_portal, cleanup)


@pytest.fixture
def _a2a_target(a2a_agent: str | Mapping[str, Any]) -> Target:
    """`a2a_agent` is the user's own fixture: a URL, or the keys of a `[[targets]]` table."""
    return target_of({"url": a2a_agent} if isinstance(a2a_agent, str) else dict(a2a_agent))


@pytest.fixture(params=check_ids())
def a2a_check(request: pytest.FixtureRequest, _a2a_bench: Bench, _a2a_target: Target) -> Check:
    return Check(request.param, _a2a_bench, _a2a_target)


@pytest.fixture(params=CORE_CLIENTS)
def a2a_client(request: pytest.FixtureRequest, _a2a_bench: Bench, _a2a_target: Target) -> Client:
    return Client(request.param, _a2a_bench, _a2a_target)
