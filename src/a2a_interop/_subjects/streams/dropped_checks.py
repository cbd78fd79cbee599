"""A task and its stream each have their own life: one may be dropped, and the other canceled."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    Blocked,
    Finding,
    Note,
    Order,
    Remarks,
    Scenario,
    check,
    thorough,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import first_task, poll, streamed, turn_of
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._subjects.streams.checks import early_end, require_sound
from a2a_interop._subjects.streams.resubscribe_scenarios import RESUMED, Resumed
from a2a_interop._subjects.streams.subscription_checks import require_subscriptions
from a2a_interop._subjects.tasks.running_task_checks import ends_with, unexpected_end
from a2a_interop._subjects.tasks.scenarios import NOTICEABLE_SECONDS
from a2a_interop._subjects.tasks.timing import (
    lasting,
    open_stream,
    patience_of,
    require_running,
    too_quick,
)
from a2a_interop._text import quote
from a2a_interop._wire.card import declares
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import (
    INTERRUPTED_STATES,
    UNSUCCESSFUL_STATES,
    ErrorCode,
    Operation,
    State,
)
from a2a_interop._wire.provider_errors import ended_by_provider
from a2a_interop._wire.refusals import is_error

_LONGEST_PAUSE = 5
_SILENT_SECONDS = 0.3
"""In 0.3 a subscription need not open with the task."""


def _if_it_streams(endpoint: Endpoint) -> int:
    return endpoint.declares("streaming")


async def _usual_turn(endpoint: Endpoint) -> AnsweredPrompt:
    """An undisturbed task, to compare with."""
    require_sound(await streamed(endpoint))
    turn = await first_task(endpoint)
    if turn.reply.state in UNSUCCESSFUL_STATES:
        raise Blocked("an ordinary task does not succeed either", "call/succeeds")
    if not (turn.stored and turn.stored.succeeded):
        raise Blocked("GetTask does not give a task that has ended")
    return turn


async def _drop(endpoint: Endpoint, text: str) -> Outcome:
    params = endpoint.message(text)
    async with open_stream(endpoint, Operation.STREAM, params, hangs_up=True) as stream:
        first, _ = await stream.running_task()
        await stream.whole(_LONGEST_PAUSE)
        return first


@thorough(_if_it_streams, Order.QUIET)
async def dropped(endpoint: Endpoint) -> AnsweredPrompt:
    """It is only polled, since a subscription may set its work going again."""
    usual, patience = await _usual_turn(endpoint), await patience_of(endpoint)
    async with lasting(endpoint) as task:
        first = await _drop(endpoint, task.prompt.text)
        soon = await endpoint.call(Operation.GET_TASK, {"id": first.reply.task_id})
    was_slow = usual.outcome.exchange.seconds > NOTICEABLE_SECONDS + soon.exchange.seconds
    has_ended = soon.reply.state == State.COMPLETED and not was_slow
    if has_ended or soon.reply.state in INTERRUPTED_STATES:
        raise too_quick(endpoint, soon.reply.state)
    return await turn_of(endpoint, "streamed", task.prompt, first, patience)


@check(
    "task/outlives-stream",
    on=dropped,
    level=MUST,
    spec="3.5.2",
    covers=lambda card: "Declares streaming: a dropped stream" * declares(card, "streaming"),
)
def outlives_stream(turn: AnsweredPrompt) -> Remarks:
    """A task runs to its end although its caller closed the stream after the first event.

    We wait five times as long as the agent's slowest other task took, and at least 15 s. 0.3 has no
    such rule, so there a failure is `interop`.

    Fix: Run the work, and the saving of its events, apart from the request that streams them.
    """
    stored = turn.stored
    assert stored is not None
    expected = "the task to finish after its stream was dropped"
    exchanges, level = [turn.outcome.exchange, stored.exchange], in_0_3(INTEROP, stored)
    if not stored.succeeded:
        yield replace(unexpected(expected, stored), exchanges=exchanges, level=level)
    elif not stored.reply.is_settled:
        message = f"expected {expected}, and it stayed in {stored.reply.state}"
        yield Finding(message, exchanges, FailureKind.TIMEOUT, level=level)
    elif ended_by_provider(stored.reply):
        raise Blocked("the model's provider failed the task")
    elif stored.reply.state in UNSUCCESSFUL_STATES:
        yield Finding(f"expected {expected}, got {stored.reply.state}", exchanges, level=level)
    elif stored.reply.state == State.COMPLETED and stored.reply.carrier is None:
        message = f"expected {expected}, and it was completed without its answer"
        yield Finding(message, exchanges, FailureKind.CONTENT, level=level)


@dataclass(frozen=True)
class Resubscribed:
    dropped: Outcome
    subscription: Outcome | None
    """None if it never ended."""
    stored: Outcome


@thorough(_if_it_streams, Order.QUIET)
async def resubscribed(endpoint: Endpoint) -> Resubscribed:
    """Halfway through the work, beside a second subscriber who leaves at once."""
    usual, patience = await _usual_turn(endpoint), await patience_of(endpoint)
    await require_subscriptions(endpoint)
    async with AsyncExitStack() as streams:
        async with lasting(endpoint) as task:
            first = await _drop(endpoint, task.prompt.text)
            params = {"id": first.reply.task_id}
            if not task.is_held:
                await asyncio.sleep(min(usual.outcome.exchange.seconds * 0.4, _LONGEST_PAUSE))
            staying = await streams.enter_async_context(
                open_stream(endpoint, Operation.SUBSCRIBE, params)
            )
            opening = await staying.first(patience if endpoint.is_current else _SILENT_SECONDS)
            async with open_stream(endpoint, Operation.SUBSCRIBE, params, hangs_up=True) as leaving:
                await leaving.first(_SILENT_SECONDS)
            soon = await endpoint.call(Operation.GET_TASK, params)
        stored = await poll(endpoint, params["id"], patience)
        whole = await staying.whole(_LONGEST_PAUSE)
    if any(outlives_stream.judge(await dropped(endpoint))):
        raise Blocked("a task does not outlive its stream", outlives_stream.id)
    if not (opening and opening.results and not opening.reply.is_settled):
        require_running(endpoint, soon)
    if opening is None and whole and not whole.results:
        raise Blocked("our subscription may have come after the task's end", is_worth_a_replay=True)
    if whole and whole.succeeded and endpoint.is_current:
        endpoint.later_turns.append(AnsweredPrompt("streamed", task.prompt, whole, stored))
    return Resubscribed(first, whole, stored)


_AFTER_A_CUT: list[Scenario[Resumed | Resubscribed]] = [*RESUMED, resubscribed]


@check("stream/resubscribe", on=_AFTER_A_CUT, level=INTEROP, spec="3.5.2")
def resubscribe(seen: Resumed | Resubscribed) -> Remarks:
    """After a task's stream is cut, SubscribeToTask gives the rest and the answer.

    That holds although another subscriber comes and goes.

    Fix: Keep a task at work when its stream closes, and send later events to each subscriber.
    """
    if isinstance(seen, Resubscribed):
        yield from _rest_of_the_stream(seen)
    elif seen.subscribed is None:
        yield Note("the client resumed the stream by itself")
    elif ends_with(seen.subscribed, seen.cut.expected):
        yield Note("a subscription after the cut gave the answer")
    else:
        yield unexpected_end(f"a subscription to give {quote(seen.cut.expected)}", seen.subscribed)


def _rest_of_the_stream(seen: Resubscribed) -> Remarks:
    expected = "a subscription after a dropped stream to run to the task's end"
    exchanges, state = [seen.dropped.exchange, seen.stored.exchange], seen.stored.reply.state
    if seen.subscription is None:
        message = f"expected {expected}, and it never ended, with the task in {state or 'no state'}"
        yield Finding(message, exchanges, FailureKind.TIMEOUT)
    elif not seen.subscription.succeeded:
        yield unexpected(expected, seen.subscription)
    elif early_end(seen.subscription):
        got = f"it closed in {seen.subscription.reply.state or 'no state'}"
        yield Finding(f"expected {expected}, and {got}", [seen.subscription.exchange])
    elif state in (State.CANCELED, State.FAILED) and not ended_by_provider(seen.stored.reply):
        message = f"expected the task to go on when one subscriber left, got {state}"
        yield Finding(message, exchanges)
    yield Note("a subscription after the cut ran to the task's end")


@dataclass(frozen=True)
class CanceledStream:
    first: Outcome
    cancel: Outcome
    whole: Outcome | None


@thorough(_if_it_streams, Order.QUIET)
async def canceled_stream(endpoint: Endpoint) -> CanceledStream:
    await _usual_turn(endpoint)
    endpoint.agent.require("cancel")
    patience = await patience_of(endpoint)
    async with AsyncExitStack() as streams:
        async with lasting(endpoint) as task:
            params = endpoint.message(task.prompt.text)
            opening = open_stream(endpoint, Operation.STREAM, params)
            stream = await streams.enter_async_context(opening)
            first, task_id = await stream.running_task()
            await task.reached()
            cancel = await endpoint.call(Operation.CANCEL, {"id": task_id})
        whole = await stream.whole(patience)
    if whole and whole.reply.state in INTERRUPTED_STATES:
        raise too_quick(endpoint, whole.reply.state)
    if is_error(cancel, ErrorCode.TASK_NOT_CANCELABLE) and whole and whole.reply.is_settled:
        raise too_quick(endpoint, whole.reply.state)
    return CanceledStream(first, cancel, whole)


@check("stream/cancel-told", on=canceled_stream, level=MUST, spec="3.1.2")
def cancel_told(seen: CanceledStream) -> Remarks:
    """When a task is canceled, its open stream says so and closes.

    A stream that closes without saying so is `interop`, and so is any failure in 0.3.

    Fix: Publish the canceled status to the task's own stream and each subscriber, then close them.
    """
    if seen.cancel.reply.state != State.CANCELED:
        raise Blocked(
            f"the task was not canceled: {seen.cancel.reply.state or seen.cancel.describe()}"
        )
    expected = "expected the stream of a canceled task to end in TASK_STATE_CANCELED"
    whole, level = seen.whole, in_0_3(INTEROP, seen.cancel)
    exchanges = [(whole or seen.first).exchange, seen.cancel.exchange]
    if whole is None or whole.exchange.left_open:
        yield Finding(
            f"{expected}, and it stayed open", exchanges, FailureKind.TIMEOUT, level=level
        )
    elif whole.reply.state == State.COMPLETED:
        raise Blocked("the task went on to its end", "task/cancel")
    elif whole.reply.state != State.CANCELED:
        got = f"it closed in {whole.reply.state}" if whole.succeeded else f"got {whole.describe()}"
        yield Finding(f"{expected}, and {got}", exchanges, level=INTEROP)
