"""What AgentCore does to calls: it drops headers, gives its own errors, and starts sessions."""

import uuid
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import (
    ANY_AGENT,
    ANY_PAIR,
    EACH_INTERFACE,
    OPEN_INTERFACE,
    Blocked,
    NotApplicable,
    Observation,
    Order,
    Scenario,
    scenario,
)
from a2a_interop._gateway.ingress import as_ingress, with_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import on_platform
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._platforms.agentcore.runtime import (
    SESSION_HEADER,
    RuntimeFailure,
    failure_response,
    runtime_failure,
)
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.other_versions import IMPOSSIBLE_VERSION
from a2a_interop._subjects.calls.prompts import NO_INTERFACE, first_task
from a2a_interop._subjects.hosting.scenarios import (
    CREDENTIALS,
    pass_through,
    require_platform,
    tries_the_client,
)
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation

ON_AGENTCORE = on_platform("agentcore")


@dataclass(frozen=True)
class Claims:
    """One GetTask, with three values of A2A-Version."""

    declared: Outcome
    absent: Outcome
    impossible: Outcome


@dataclass(frozen=True)
class Errors:
    overcome: list[Outcome]
    lasting: list[Outcome]


@dataclass(frozen=True)
class Sessions:
    """The same GetTask, under the run's session id and under new ones."""

    pinned: list[Outcome]
    fresh: list[Outcome]


@dataclass(frozen=True)
class Restart:
    """GetTask of one task, at the instance that made it and at a new one."""

    before: Outcome
    after: Outcome


@scenario(EACH_INTERFACE, when=ON_AGENTCORE)
async def version_claims(endpoint: Endpoint) -> Claims:
    require_platform(endpoint.agent)
    await endpoint.ready.wait()
    clients = map(
        endpoint.client.with_version, (endpoint.dialect.announced, None, IMPOSSIBLE_VERSION)
    )
    params = {"id": unknown_id()}
    return Claims(*[await endpoint.persist(Operation.GET_TASK, params, each) for each in clients])


@scenario(EACH_INTERFACE, when=ON_AGENTCORE, order=Order.LAST)
async def platform_errors(endpoint: Endpoint) -> Errors:
    require_platform(endpoint.agent)
    lasting = [tries[-1] for tries in endpoint.tries if runtime_failure(tries[-1])]
    if endpoint.closed and not lasting:
        raise endpoint.closed
    retried = (each for tries in endpoint.tries for each in tries[:-1])
    return Errors(list(filter(runtime_failure, retried)), lasting)


async def _session_endpoint(agent: Agent) -> Endpoint:
    """Only if asked for, since each session is a microVM that the user pays for."""
    if not agent.target.fresh_sessions:
        raise NotApplicable
    if not agent.platform.stands_before(agent.target):
        raise Blocked("a container on its own has no sessions; give the runtime's invocation URL")
    if not agent.endpoints:
        raise Blocked(NO_INTERFACE)
    await agent.endpoints[0].opened()
    return agent.endpoints[0]


@scenario(OPEN_INTERFACE, is_played_once=True)
async def _in_new_sessions(endpoint: Endpoint) -> Sessions:
    params, seen = {"id": unknown_id()}, Sessions([], [])
    with suppress(Blocked):
        params["id"] = (await first_task(endpoint)).reply.task_id
    for _ in range(endpoint.agent.target.fresh_sessions or 0):
        fresh = endpoint.client.with_headers({SESSION_HEADER: str(uuid.uuid4())})
        seen.pinned.append(await endpoint.persist(Operation.GET_TASK, params, endpoint.client))
        seen.fresh.append(await endpoint.persist(Operation.GET_TASK, params, fresh))
    return seen


@scenario(ANY_AGENT, when=ON_AGENTCORE, order=Order.LAST, is_played_once=True)
async def new_sessions(agent: Agent) -> AsyncIterator[Observation[Sessions]]:
    endpoint = await _session_endpoint(agent)
    yield endpoint.observed(await _in_new_sessions(endpoint))


@scenario(ANY_AGENT, when=ON_AGENTCORE, order=Order.LAST, is_played_once=True)
async def task_in_a_new_session(agent: Agent) -> AsyncIterator[Observation[Restart]]:
    endpoint = await _session_endpoint(agent)
    try:
        await first_task(endpoint)
    except Blocked as cause:
        yield endpoint.observed(cause)
    else:
        seen = await _in_new_sessions(endpoint)
        yield endpoint.observed(Restart(seen.pinned[0], seen.fresh[0]))


def _through(ingress: Ingress, case: str) -> Scenario[Call]:
    async def play(pair: Pair) -> Call:
        return (await pass_through(pair, before=[ingress])).call

    return Scenario(play, ANY_PAIR, case, CREDENTIALS, tries_the_client)


def _failing_with(failure: RuntimeFailure) -> Scenario[Call]:
    def rule(request: Request, body: bytes) -> Response | None:
        return failure_response(failure, body) if request.method == "POST" else None

    return _through(with_body(rule), failure.name.lower().replace("_", "-"))


@as_ingress
async def _losing_the_reply(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """The server does the work, and the caller gets a gateway's timeout."""

    async def lose(message: Message) -> None: ...

    if scope["method"] == "POST":
        await app(scope, receive, lose)
        await Response(status_code=504)(scope, receive, send)
    else:
        await app(scope, receive, send)


FAILURES = {failure: _failing_with(failure) for failure in RuntimeFailure}


NOT_TO_BE_RETRIED = [
    *(scenario for failure, scenario in FAILURES.items() if not failure.retry_reason),
    _through(_losing_the_reply, "reply-lost"),
]
