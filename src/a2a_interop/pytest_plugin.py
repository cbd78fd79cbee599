"""Our checks and client stacks as ordinary tests in your own repository. See docs/pytest.md.

It does nothing until a conftest.py says `pytest_plugins = ["a2a_interop.pytest_plugin"]`.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

import pytest
from anyio.from_thread import BlockingPortal, start_blocking_portal
from starlette.types import ASGIApp

from a2a_interop._accepted import load_accepted
from a2a_interop._config import Target, target_of
from a2a_interop._core import Blocked, Cell, Disturbed, Unsupported
from a2a_interop._drivers.messages import Received
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._peers.agent_pair import OwnPair
from a2a_interop._results import REFERENCE, Results, Role
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._runner.check import check_target
from a2a_interop._runner.coverage import missing_options
from a2a_interop._runner.pytest_outcome import assert_acceptable
from a2a_interop._runner.stack_fixtures import StartedClient, StartedServer
from a2a_interop._runner.stacks import RunningStacks, target_stack
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._text import visible

__all__ = ["Answer", "Call", "Check", "Client", "ClientStack", "Serve", "ServerStack"]

_T = TypeVar("_T")
_STACK_FIXTURES: dict[str, Role] = {"a2a_client_stack": "client", "a2a_server_stack": "server"}


@dataclass(frozen=True)
class Answer:
    """What a caller's code received."""

    text: str
    outcome: str
    """`answer`, `waiting`, `failure`, `unfinished` or `hung`."""
    error: str | None


@dataclass(frozen=True)
class Call:
    """One message from a client stack to a server stack."""

    prompt: str
    expected: str
    """What the server's script answers to the prompt."""
    answer: Answer


class _Session:
    """What a session's tests share. An agent is checked once, and a stack is started once."""

    def __init__(self, portal: BlockingPortal) -> None:
        self.portal = portal
        self.stacks = RunningStacks(ProcessRuntime(print), "pytest", Catalogue(shipped_stacks()))
        self._checked: dict[str, Results] = {}
        self._columns: dict[str, StackVariant] = {}

    def results_of(self, target: Target) -> Results:
        if repr(target) not in self._checked:
            self._checked[repr(target)] = self.portal.call(
                check_target, target, load_accepted(None)
            )
        return self._checked[repr(target)]

    def column_of(self, target: Target) -> StackVariant:
        return self._columns.setdefault(repr(target), target_stack(target).variants[""])

    def wait_for(self, work: Callable[[], Awaitable[_T]]) -> _T:
        """Skips the test for what was declared absent, and fails it for what broke."""
        __tracebackhide__ = True
        try:
            return self.portal.call(work)
        except Unsupported as absent:
            pytest.skip(str(absent))
        except (Blocked, Disturbed, HarnessError, UsageError) as error:
            problem = f"{error}\n{getattr(error, 'log', None) or ''}".strip()
        pytest.fail(visible(self.stacks.redactor.text(problem)), pytrace=False)

    def answer_in(self, received: Received) -> Answer:
        clean = self.stacks.redactor.text
        failure = clean(str(received.error)) if received.error else None
        return Answer(clean(received.answer), received.outcome, failure)


class Check:
    """One of the checks that `a2a-interop check` runs, on each interface of the agent."""

    def __init__(self, check_id: str, session: _Session, target: Target) -> None:
        self.id = check_id
        self._session, self._target = session, target

    def verify(self, *, strict: bool = False) -> None:
        """Fails, xfails or skips the test. With `strict`, a `should` failure fails it too."""
        __tracebackhide__ = True
        run = self._session.results_of(self._target)
        # An agent that let us learn nothing must not pass for want of a failure.
        if (problems := [*run.incomplete, *run.stale_defects]) and self.id == "card/available":
            pytest.fail("; ".join(problems), pytrace=False)
        results = [each for each in run.results if each.check == self.id]
        if not results and (options := missing_options(all_checks()[self.id], self._target)):
            keys = (f"{key} = {'URL' if key == 'direct' else True}" for key in options)
            pytest.skip(f"it needs {' and '.join(keys)} in a2a_agent")
        assert_acceptable(*results, strict=strict)


class Client:
    """A real client stack."""

    def __init__(self, name: str, session: _Session, target: Target) -> None:
        self.name = name
        self._session, self._target = session, target

    def ask(self, text: str, *, streaming: bool = False) -> Answer:
        """Skips the test if the agent or the client has declared that it cannot do this."""
        __tracebackhide__ = True
        stacks = self._session.stacks

        async def call() -> Received:
            cell = Cell(
                stacks.catalogue.find("client", self.name), self._session.column_of(self._target)
            )
            pair = await stacks.pair(cell)
            assert isinstance(pair, OwnPair)
            return (await pair.say(text, streaming=streaming)).received

        return self._session.answer_in(self._session.wait_for(call))


class ServerStack:
    """A real server stack, running our scripted agent at `url`."""

    def __init__(self, started: StartedServer) -> None:
        self.name, self.url = started.name, started.url
        self._started = started


class ClientStack:
    """A real client stack, running."""

    def __init__(self, started: StartedClient, session: _Session) -> None:
        self.name = started.name
        self._started, self._session = started, session

    def call(
        self, server: ServerStack, behaviour: str = "plain", *, streaming: bool = False
    ) -> Call:
        """Ask for one behaviour of the script. Skips the test if the pair cannot make the call."""
        __tracebackhide__ = True
        calling = self._started.call(server._started, behaviour, streaming=streaming)
        call = self._session.wait_for(lambda: calling)
        return Call(call.prompt, call.expected, self._session.answer_in(call.received))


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


def _stack_names(role: Role, *, everything: bool = False) -> list[str]:
    return [
        each.name
        for each in shipped_stacks()
        if each.role == role and (everything or each.manifest.core)
    ]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--a2a-all", action="store_true", help="Every A2A stack, not only the core ones."
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marks = metafunc.definition.iter_markers("parametrize")
    chosen = str([mark.args[:1] or mark.kwargs["argnames"] for mark in marks])
    for fixture, role in _STACK_FIXTURES.items():
        if fixture in metafunc.fixturenames and fixture not in chosen:
            names = _stack_names(role, everything=metafunc.config.getoption("a2a_all", False))
            metafunc.parametrize(fixture, names, indirect=True)


@pytest.fixture(scope="session")
def _a2a_portal() -> Iterator[BlockingPortal]:
    """An event loop in a thread of its own, so that tests may be plain or async."""
    with start_blocking_portal() as portal:
        yield portal


@pytest.fixture(scope="session")
def _a2a_session(_a2a_portal: BlockingPortal) -> Iterator[_Session]:
    yield (session := _Session(_a2a_portal))
    _a2a_portal.call(session.stacks.close)


@pytest.fixture(scope="session")
def a2a_serve(_a2a_portal: BlockingPortal) -> Iterator[Serve]:
    with ExitStack() as cleanup:
        yield Serve(_a2a_portal, cleanup)


@pytest.fixture
def _a2a_target(a2a_agent: str | Mapping[str, Any]) -> Target:
    """`a2a_agent` is the user's own fixture: a URL, or the keys of a `[[targets]]` table."""
    return target_of({"url": a2a_agent} if isinstance(a2a_agent, str) else dict(a2a_agent))


@pytest.fixture(
    params=sorted(
        each.id
        for each in all_checks().values()
        if each.is_for_any_agent and not each.is_of_an_orchestrator
    )
)
def a2a_check(request: pytest.FixtureRequest, _a2a_session: _Session, _a2a_target: Target) -> Check:
    return Check(request.param, _a2a_session, _a2a_target)


@pytest.fixture(params=[name for name in _stack_names("client") if name != REFERENCE])
def a2a_client(
    request: pytest.FixtureRequest, _a2a_session: _Session, _a2a_target: Target
) -> Client:
    return Client(request.param, _a2a_session, _a2a_target)


def _start(session: _Session, role: Role, name: str) -> StackVariant:
    async def start() -> StackVariant:
        variant = session.stacks.catalogue.find(role, name)
        await (session.stacks.client if role == "client" else session.stacks.server)(variant.stack)
        return variant

    return session.wait_for(start)


@pytest.fixture
def a2a_client_stack(request: pytest.FixtureRequest, _a2a_session: _Session) -> ClientStack:
    variant = _start(_a2a_session, "client", request.param)
    return ClientStack(StartedClient(_a2a_session.stacks, variant), _a2a_session)


@pytest.fixture
def a2a_server_stack(request: pytest.FixtureRequest, _a2a_session: _Session) -> ServerStack:
    return ServerStack(
        StartedServer(_a2a_session.stacks, _start(_a2a_session, "server", request.param))
    )
