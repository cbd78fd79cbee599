"""For scenarios that act on a task while it runs, and then wait for its end."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from a2a_interop._core import Blocked, Disturbed
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.running_task import LastingTask
from a2a_interop._subjects.calls.odd_requests import subscribe
from a2a_interop._subjects.calls.prompts import NO_TASK, has_task
from a2a_interop._subjects.calls.readability import require_readable
from a2a_interop._subjects.tasks.scenarios import NOTICEABLE_SECONDS, follow_up
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation, State

_LEAST_PATIENCE, _TIMES_THE_SLOWEST = 15, 5


async def patience_of(endpoint: Endpoint) -> float:
    """Seconds after which a task that has not settled is stuck, going by the agent's others."""
    await endpoint.conversation()
    seconds = [each.exchange.seconds for each in endpoint.outcomes if each.operation.sends_message]
    followed = await follow_up(endpoint)
    if followed.stored and followed.stored.succeeded and not followed.stored.reply.is_settled:
        raise Blocked("a task in the background was not seen to finish", "task/finishes")
    return max(_LEAST_PATIENCE, _TIMES_THE_SLOWEST * max([followed.seconds, *seconds]))


@asynccontextmanager
async def lasting(endpoint: Endpoint) -> AsyncIterator[LastingTask]:
    """Few at a time, so that no request about a running task waits for its turn."""
    async with endpoint.agent.running_tasks:
        with endpoint.agent.channel.pace.making_room(1):
            yield (task := endpoint.lasting_task())
        await task.let_end()


def too_quick(endpoint: Endpoint, state: str) -> Blocked:
    """A replay may go better, if the model asked back by chance or our requests were held up."""
    usual = endpoint.first
    assert usual is not None
    has_asked = state == State.INPUT_REQUIRED != usual.reply.state
    is_slow = usual.exchange.seconds > 2 * NOTICEABLE_SECONDS
    was_held_up = is_slow and bool(endpoint.agent.channel.availability.disturbances.total())
    return Blocked(
        "the task ended too soon; pass a --prompt that takes the agent a few seconds",
        is_worth_a_replay=has_asked or was_held_up,
    )


def require_running(endpoint: Endpoint, outcome: Outcome) -> str:
    """The id of its task."""
    if not outcome.succeeded:
        raise Blocked(f"no task was seen to run: {outcome.describe()}")
    require_readable(outcome)
    if not has_task(outcome):
        raise Blocked(NO_TASK)
    if outcome.reply.is_settled:
        raise too_quick(endpoint, outcome.reply.state)
    return outcome.reply.task_id


@dataclass(frozen=True)
class OpenStream:
    _endpoint: Endpoint
    _first: asyncio.Future[Outcome]
    _whole: asyncio.Task[Outcome]

    async def first(self, seconds: float | None = None) -> Outcome | None:
        """The stream at its first event, or whatever came in its place. None if time is up."""
        either = [self._first, self._whole]
        await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        return next((each.result() for each in either if each.done()), None)

    async def running_task(self) -> tuple[Outcome, str]:
        first = await self.first()
        assert first is not None
        return first, require_running(self._endpoint, first)

    async def whole(self, seconds: float | None = None) -> Outcome | None:
        """None if it has not ended in time."""
        if not (await asyncio.wait([self._whole], timeout=seconds))[0]:
            return None
        whole, first = self._whole.result(), await self.first()
        if first and whole.reply.task_id not in ("", first.reply.task_id):
            problem = "a stream was lost after its first event; run the check again"
            raise Disturbed(problem, first.exchange, is_worth_a_replay=True)
        return whole


@asynccontextmanager
async def open_stream(
    endpoint: Endpoint, operation: Operation, params: Json, *, hangs_up: bool = False
) -> AsyncIterator[OpenStream]:
    """With `hangs_up`, we close it at its first event. Otherwise when the block ends."""
    first: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()

    def on_first_event(outcome: Outcome) -> bool:
        endpoint.tasks.note(outcome)
        if not first.done():
            first.set_result(outcome)
        return hangs_up

    client = replace(endpoint.client, on_first_event=on_first_event)
    if operation is Operation.SUBSCRIBE:
        whole = asyncio.create_task(subscribe(endpoint, params["id"], client))
    else:
        whole = asyncio.create_task(endpoint.call(operation, params, through=client))
    try:
        yield OpenStream(endpoint, first, whole)
    finally:
        whole.cancel()
        await asyncio.gather(whole, return_exceptions=True)
