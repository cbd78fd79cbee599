"""What deployed agents live with. Each goes around any HTTP peer, legal or broken."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from random import Random

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.guards import Incoming
from a2a_interop._faults.proof import Proof
from a2a_interop._faults.responses import chained
from a2a_interop._gateway.ingress import as_ingress, before_request, with_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._reference.server.tasks import Task
from a2a_interop._results import AVAILABILITY, SHARED_STORE
from a2a_interop._waiting import now
from a2a_interop._wire.protocol import State

BAD_GATEWAY = PlainTextResponse("Bad Gateway", 502)


def failing(share: float, chance: Random) -> Ingress:
    return before_request(lambda _: BAD_GATEWAY if chance.random() < share else None)


def limiting(requests_a_second: int) -> Ingress:
    served: list[float] = []

    def rule(scope: Scope) -> Response | None:
        served[:] = [moment for moment in served if moment > now() - 1]
        if len(served) >= requests_a_second:
            return PlainTextResponse("Too Many Requests", 429, {"Retry-After": "1"})
        served.append(now())
        return None

    return before_request(rule)


def starting(seconds: float) -> Ingress:
    first: list[float] = []

    def rule(scope: Scope) -> Response | None:
        first[:] = first or [now()]
        return PlainTextResponse("Starting", 503) if now() < first[0] + seconds else None

    return before_request(rule)


def for_messages(ingress: Ingress, applies: Callable[[], bool] = lambda: True) -> Ingress:
    def wrap(app: ASGIApp) -> ASGIApp:
        def rule(request: Request, body: bytes) -> ASGIApp | None:
            operation = Incoming(request, body).operation
            return ingress(app) if operation and operation.sends_message and applies() else None

        return with_body(rule)(app)

    return wrap


def delaying(seconds: Callable[[], float]) -> Ingress:
    async def delay(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.sleep(seconds())
        await app(scope, receive, send)

    return as_ingress(delay)


@as_ingress
async def losing_the_reply(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """The agent does the work, and the connection drops."""

    async def lose(message: Message) -> None: ...

    await app(scope, receive, lose)
    await send({"type": "http.response.start", "status": 200})
    raise ConnectionAbortedError


def _behind(server: AlteredServer, ingress: Ingress) -> AlteredServer:
    return replace(server, app=chained(ingress, *filter(None, [server.app])))


def _slow(server: AlteredServer, chance: Random) -> AlteredServer:
    return _behind(server, for_messages(delaying(lambda: chance.uniform(4, 6))))


def _asking_at_times(server: AlteredServer, chance: Random) -> AlteredServer:
    if not (usual := server.alterations.work):
        return server

    def work(task: Task, prompt: str) -> Awaitable[None] | None:
        if len(task.history) == 1 and chance.random() < 0.25:
            task.set_state(State.INPUT_REQUIRED, "Which key do you mean?")
            return None
        return usual(task, prompt)

    return replace(server, alterations=replace(server.alterations, work=work))


@dataclass(frozen=True)
class Condition:
    name: str
    apply: Callable[[AlteredServer, Random], AlteredServer]
    may_block: frozenset[str] = frozenset()
    """A check may be blocked by these, in place of failing. Such a run never passes."""

    def around(self, proof: Proof, seed: int) -> Proof:
        """The peer must fail the same checks as without the condition, and no others."""
        assert isinstance(proof.peer, AlteredServer)
        name = f"{proof.name}, under {self.name} (seed {seed})"
        peer = self.apply(proof.peer, Random(name))
        return replace(proof, name=name, peer=peer, may_block=self.may_block, is_disturbed=True)


CONDITIONS = [
    Condition(
        "an ingress that fails", lambda server, chance: _behind(server, failing(0.05, chance))
    ),
    Condition("a rate limit", lambda server, _: _behind(server, limiting(3))),
    Condition("slow messages", _slow),
    Condition(
        "a timeout that is too short",
        lambda server, chance: replace(
            _slow(server, chance), target={"timeout": 5, **server.target}
        ),
        frozenset([AVAILABILITY]),
    ),
    Condition("a cold start", lambda server, _: _behind(server, starting(30))),
    Condition(
        "two replicas",
        lambda server, chance: replace(server, replicas=2, balance=chance.choice),
        frozenset([SHARED_STORE]),
    ),
    Condition(
        "replies that get lost",
        lambda server, chance: _behind(
            server, for_messages(losing_the_reply, lambda: chance.random() < 0.2)
        ),
    ),
    Condition("clarifying questions", _asking_at_times),
]


def takes_conditions(proof: Proof) -> bool:
    """Not if it has limits of its own, or a binding that no ingress of ours can read."""
    limits = {"timeout", "deadline", "max_messages", "repeat", "min_availability"}
    peer = proof.peer
    is_plain = (
        isinstance(peer, AlteredServer) and peer.replicas == 1 and not limits & peer.target.keys()
    )
    return is_plain and not proof.may_use_threads and not proof.is_disturbed
