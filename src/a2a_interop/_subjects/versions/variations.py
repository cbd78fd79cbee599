"""A request with one thing changed, beside the same request as usual, which is served."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from a2a_interop._core import Blocked, Remarks
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import first_turn
from a2a_interop._subjects.findings import has_code, unexpected
from a2a_interop._subjects.tasks.scenarios import real_messages_first
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, ErrorCode, Operation


@dataclass(frozen=True)
class Variation:
    usual: Outcome
    varied: Outcome

    @property
    def made_no_difference(self) -> bool:
        usual, varied = self.usual.error, self.varied.error
        if usual is None or varied is None:
            return self.usual.succeeded and self.varied.succeeded
        return usual.is_like(varied)


def was_served(outcome: Outcome) -> bool:
    """It got a result, or as far as the task store."""
    if outcome.error is not None:
        return outcome.error.code == ErrorCode.TASK_NOT_FOUND
    return bool(outcome.results)


async def vary(
    endpoint: Endpoint, client: ReferenceClient, *, with_body: bool = False
) -> Variation:
    """The cheapest request that the agent serves, sent again through `client`."""
    # Over HTTP+JSON, GetTask has no body to vary.
    needs_post = with_body and endpoint.dialect.binding is Binding.REST
    with suppress(Blocked):
        return await (_vary_cancel if needs_post else vary_get_task)(endpoint, client)
    return await _vary_message(endpoint, client)


async def vary_get_task(
    endpoint: Endpoint, client: ReferenceClient, *, needs_result: bool = False
) -> Variation:
    """Of an unknown task, or else of our own. Raises `Blocked` if the agent serves no GetTask."""
    usual, task_id = endpoint.unknown_task, unknown_id()
    assert usual is not None
    if needs_result or not was_served(usual):
        turn = await first_turn(endpoint)
        if turn.stored is None or not turn.stored.succeeded:
            raise Blocked(f"no GetTask is served to compare with: {usual.describe()}")
        usual, task_id = turn.stored, turn.reply.task_id
    varied = await endpoint.call(Operation.GET_TASK, {"id": task_id}, through=client)
    if usual.succeeded and has_code(varied, ErrorCode.TASK_NOT_FOUND):
        raise Blocked("the agent no longer gives the task")
    return Variation(usual, varied)


async def _vary_cancel(endpoint: Endpoint, client: ReferenceClient) -> Variation:
    """Of an unknown task. An agent that cancels nothing has read the request if it says so."""
    call = partial(endpoint.call, Operation.CANCEL, {"id": unknown_id()})
    usual = await endpoint.once(_vary_cancel, call)
    if not was_served(usual) and not has_code(usual, ErrorCode.UNSUPPORTED_OPERATION):
        raise Blocked(f"no CancelTask is served to compare with: {usual.describe()}")
    return Variation(usual, await call(through=client))


async def _vary_message(endpoint: Endpoint, client: ReferenceClient) -> Variation:
    """The last resort, since the agent may work on it."""
    usual = await endpoint.conversation()
    await real_messages_first(endpoint)
    return Variation(usual, await endpoint.call(Operation.SEND, endpoint.message(), through=client))


def served_alike(seen: Variation, request: str) -> Remarks:
    if not seen.made_no_difference:
        yield unexpected(f"{request} to be served like any other", seen.varied)
