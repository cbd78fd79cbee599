"""The same request through the gateway and directly."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from a2a_interop._core import (
    BOTH_CARDS,
    BOTH_PATHS,
    Blocked,
    Disturbed,
    NotApplicable,
    Order,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import declared_extensions, required_extensions
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import altered, unknown_id
from a2a_interop._subjects.calls.opening_scenarios import first_requests
from a2a_interop._subjects.calls.prompts import streamed
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._subjects.tasks.listing_scenarios import tasks_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, Operation, extensions_header

_SIZES = (3_000_000, 1_200_000)
"""That of a photograph, and one just past the commonest limit."""
_NEEDS = {
    Operation.SUBSCRIBE: "streaming",
    Operation.LIST_PUSH: "pushNotifications",
    Operation.EXTENDED_CARD: "extendedAgentCard",
}
_Seen = TypeVar("_Seen")


@dataclass(frozen=True)
class Both(Generic[_Seen]):
    through: _Seen
    direct: _Seen


@dataclass(frozen=True)
class Padded:
    size: int
    small: Outcome
    large: Outcome

    @property
    def got_through(self) -> bool:
        small, large = self.small, self.large
        return small.error.is_like(large.error) if small.error else large.succeeded


async def _directly(endpoint: Endpoint, play: Callable[[Endpoint], Awaitable[_Seen]]) -> _Seen:
    direct = endpoint.agent.direct.counterpart(endpoint) if endpoint.agent.direct else None
    if direct is None:
        raise Blocked("the direct address has no such interface that we can call")
    try:
        await first_requests(direct)
        await direct.opened()
        return await play(direct)
    except Blocked as cause:
        raise Blocked(f"at the direct address, {cause}") from None
    except Disturbed as cause:
        raise replace(cause, reason=f"at the direct address, {cause}") from None


async def _both(endpoint: Endpoint, play: Callable[[Endpoint], Awaitable[_Seen]]) -> Both[_Seen]:
    direct = await _directly(endpoint, play)
    return Both(await play(endpoint), direct)


@scenario(BOTH_CARDS)
async def cards(agent: Agent) -> Both[ServedCard]:
    if agent.direct is None or agent.direct.discovery.card is None:
        raise Blocked("no card was found at the direct address")
    return Both(await served_card(agent), await served_card(agent.direct))


@scenario(BOTH_PATHS)
async def first_replies(endpoint: Endpoint) -> Both[Outcome]:
    return await _both(endpoint, Endpoint.conversation)


@scenario(BOTH_PATHS)
async def streams(endpoint: Endpoint) -> Both[Outcome]:
    through = await streamed(endpoint)
    return Both(through, await _directly(endpoint, streamed))


@scenario(BOTH_PATHS, order=Order.LATE)
async def with_extensions(endpoint: Endpoint) -> Both[Outcome]:
    """The first message has asked for the required ones, so only others cost a message."""
    if not (uris := declared_extensions(endpoint.agent.card)):
        raise NotApplicable

    async def ask(path: Endpoint) -> Outcome:
        first = await path.conversation()
        if set(uris) <= set(required_extensions(path.agent.card)):
            return first
        client = path.client.with_headers({extensions_header(path.dialect.version): ",".join(uris)})
        return await path.call(Operation.SEND, path.message(), through=client)

    return await _both(endpoint, ask)


@scenario(BOTH_PATHS)
async def free_operations(endpoint: Endpoint) -> Both[dict[Operation, Outcome]]:
    """Each names a task or a context that does not exist."""
    parameters = {
        Operation.GET_TASK: {"id": unknown_id()},
        Operation.CANCEL: {"id": unknown_id()},
        Operation.LIST_TASKS: {"contextId": unknown_id()},
        Operation.SUBSCRIBE: {"id": unknown_id()},
        Operation.LIST_PUSH: {"taskId": unknown_id()},
        Operation.EXTENDED_CARD: {},
    }

    async def call(path: Endpoint, operation: Operation) -> Outcome:
        outcome = await path.call(operation, parameters[operation], through=path.client)
        is_extended_card = operation is Operation.EXTENDED_CARD and outcome.succeeded
        if is_extended_card or tasks_in(outcome):
            outcome.exchange.keep_only(0)  # Neither is public, and a report may be.
        return outcome

    async def call_each(path: Endpoint) -> dict[Operation, Outcome]:
        offered = filter(endpoint.client.offers, filter(path.client.offers, parameters))
        declared = (e for e in offered if e not in _NEEDS or endpoint.declares(_NEEDS[e]))
        return {each: await call(path, each) for each in declared}

    return await _both(endpoint, call_each)


@scenario(BOTH_PATHS, order=Order.QUIET)
async def large_requests(endpoint: Endpoint) -> Both[Padded]:
    """White space after a request about no task, so that no model reads it."""

    async def padded(path: Endpoint, size: int) -> Padded:
        if path.dialect.binding is Binding.GRPC:
            raise NotApplicable
        client = altered(path, lambda body: json.dumps(body).encode().ljust(size))
        small, large = [
            await path.call(Operation.CANCEL, {"id": unknown_id()}, through=each)
            for each in (path.client, client)
        ]
        return Padded(size, small, large)

    async def largest_taken(path: Endpoint) -> Padded:
        for size in _SIZES:
            if (seen := await padded(path, size)).got_through:
                return seen
        raise Blocked(f"the agent itself does not take {size / 1e6:g} MB")

    direct = await _directly(endpoint, largest_taken)
    return Both(await padded(endpoint, direct.size), direct)
