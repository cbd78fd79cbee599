"""A task to follow to its end, a task to cancel, and requests about a task that has ended."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._config import Prompt
from a2a_interop._core.check import Blocked
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.opening import unknown_id
from a2a_interop._subjects.calls.odd_requests import subscribe, those_allowed
from a2a_interop._subjects.calls.prompts import (
    FOLLOW_UP,
    AnsweredPrompt,
    first_task,
    first_turn,
    first_turns,
    has_task,
    poll,
)
from a2a_interop._subjects.rpc.shape_checks import why_unreadable
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, TERMINAL_STATES, ErrorCode, Operation, State

_LONGEST_AFTERMATH_SECONDS = 5


@dataclass
class FollowUp:
    """A second message in the first one's context, sent with returnImmediately."""

    first: Outcome
    sent: Outcome
    first_poll: Outcome | None = None
    """GetTask at once."""
    seconds_to_first_poll: float = 0
    """From before the message until after that GetTask."""
    subscriptions: tuple[Outcome, ...] = ()
    """Two that were opened together while the task ran."""
    after_refusal: Outcome | None = None
    """GetTask just after a subscription was refused."""
    stored: Outcome | None = None
    """GetTask once the task had settled, or our patience had run out."""

    def as_turn(self, prompt: Prompt) -> AnsweredPrompt | None:
        """None if it gave no whole reply, which the checks of tasks report."""
        turn = AnsweredPrompt(FOLLOW_UP, prompt, self.sent, self.stored)
        is_whole = self.sent.succeeded and turn.reply.is_settled
        return turn if is_whole and not why_unreadable(turn.final) else None


@dataclass
class Cancellation:
    """A message in a context of our own choosing, whose task we cancel at once."""

    context_id: str
    sent: Outcome
    cancel: Outcome | None = None
    later: Outcome | None = None
    """GetTask after as long as the work would have taken."""


def _without_waiting(endpoint: Endpoint, context_id: str) -> Json:
    fields = {"contextId": context_id} if context_id else {}
    return endpoint.message(**fields) | {"configuration": {"returnImmediately": True}}


async def follow_up(endpoint: Endpoint, prompt: Prompt, *, streams: bool) -> FollowUp:
    return await endpoint.once("follow up", lambda: _follow_up(endpoint, prompt, streams))


async def _follow_up(endpoint: Endpoint, prompt: Prompt, streams: bool) -> FollowUp:
    # Only once the first task was read: a context may run one task at a time, or take this
    # message as the input that its task waits for.
    first = (await first_turn(endpoint, prompt)).outcome
    params = _without_waiting(endpoint, first.reply.context_id)
    params["configuration"]["historyLength"] = 1
    started = time.monotonic()
    seen = FollowUp(first, await endpoint.call(Operation.SEND, params))
    if not has_task(seen.sent) or why_unreadable(seen.sent):
        return seen
    task_id = seen.sent.reply.task_id

    async def first_poll() -> Outcome:
        outcome = await endpoint.call(Operation.GET_TASK, {"id": task_id})
        seen.seconds_to_first_poll = time.monotonic() - started
        return outcome

    subscribers = 2 if streams and not seen.sent.reply.is_settled else 0
    calls = {f"subscriber {number}": subscribe(endpoint, task_id) for number in range(subscribers)}
    calls["glance"] = first_poll()
    outcomes = await those_allowed(calls)
    seen.first_poll, seen.subscriptions = outcomes.pop("glance", None), tuple(outcomes.values())
    if not all(each.succeeded for each in seen.subscriptions):
        seen.after_refusal = await endpoint.call(Operation.GET_TASK, {"id": task_id})
    seen.stored = await poll(endpoint, task_id, endpoint.client.timeout)
    return seen


async def cancellation(endpoint: Endpoint) -> Cancellation:
    return await endpoint.once("cancellation", lambda: _cancellation(endpoint))


async def _cancellation(endpoint: Endpoint) -> Cancellation:
    first, context_id = await endpoint.conversation(), unknown_id()
    sent = await endpoint.call(Operation.SEND, _without_waiting(endpoint, context_id))
    if sent.error and has_task(first):
        # An agent may refuse a context that it did not make (§3.4.1).
        context_id, sent = "", await endpoint.call(Operation.SEND, _without_waiting(endpoint, ""))
    seen = Cancellation(context_id, sent)
    if has_task(sent) and sent.reply.state not in TERMINAL_STATES and not why_unreadable(sent):
        task = {"id": sent.reply.task_id}
        seen.cancel = await endpoint.call(Operation.CANCEL, task)
        if seen.cancel.succeeded:
            await asyncio.sleep(min(first.exchange.seconds * 1.2, _LONGEST_AFTERMATH_SECONDS))
        seen.later = await endpoint.call(Operation.GET_TASK, task)
    return seen


async def trace_of_lost_task(endpoint: Endpoint, turn: AnsweredPrompt) -> Outcome | None:
    """A reply which shows that the agent still knows an ended task that GetTask did not find.

    That tells a task that was purged, which is legal, from a GetTask that does not work.
    """
    if not turn.is_purged or turn.reply.state not in TERMINAL_STATES:
        return None
    task = {"id": turn.reply.task_id}
    cancel = await endpoint.call(Operation.CANCEL, task)
    if not _is_not_cancelable(cancel):
        return None
    if _is_not_cancelable(await endpoint.call(Operation.CANCEL, {"id": unknown_id()})):
        return None
    # A store may lag behind the reply.
    return None if (await endpoint.call(Operation.GET_TASK, task)).succeeded else cancel


def _is_not_cancelable(outcome: Outcome) -> bool:
    return outcome.error is not None and outcome.error.code == ErrorCode.TASK_NOT_CANCELABLE


@dataclass
class EndedTask:
    """Requests about the first task, which has ended. A None was not sent."""

    is_purged: bool
    subscription: Outcome | None = None
    cancel: Outcome | None = None
    message: Outcome | None = None
    mismatched: Outcome | None = None
    """A message that names the task and another context."""
    obstacle: Blocked | None = None
    """Why the rest were not sent."""


async def aftermath(endpoint: Endpoint, prompt: Prompt, *, streams: bool) -> EndedTask:
    """For the last topics only, since an agent that obeys one of these changes the task."""
    return await endpoint.once("aftermath", lambda: _aftermath(endpoint, prompt, streams))


async def _aftermath(endpoint: Endpoint, prompt: Prompt, streams: bool) -> EndedTask:
    reply = (await first_task(endpoint, prompt)).reply
    task, is_current = {"id": reply.task_id}, endpoint.dialect.version == CURRENT
    if reply.state not in TERMINAL_STATES:
        raise Blocked("no task of ours has ended; pass a --prompt that the agent completes")
    stored = await endpoint.call(Operation.GET_TASK, task)
    if stored.succeeded and not why_unreadable(stored) and stored.reply.state != reply.state:
        raise Blocked("GetTask does not follow the task's state", "carrier/agreement")
    seen = EndedTask(is_purged=not stored.succeeded)
    try:
        if is_current and streams:
            seen.subscription = await subscribe(endpoint, reply.task_id)
        if reply.state != State.CANCELED:
            seen.cancel = await endpoint.call(Operation.CANCEL, task)
        seen.message = await endpoint.call(Operation.SEND, endpoint.message(taskId=reply.task_id))
        if is_current and seen.message.error and not seen.is_purged:
            params = endpoint.message(taskId=reply.task_id, contextId=unknown_id())
            seen.mismatched = await endpoint.call(Operation.SEND, params)
    except Blocked as obstacle:
        seen.obstacle = obstacle
    return seen


async def real_messages_first(endpoint: Endpoint, prompt: Prompt, *, streams: bool) -> None:
    """Under a cap, messages that are only there to be refused get what the others leave."""
    if endpoint.budget.max_messages is not None:
        with suppress(Blocked):
            await first_turns(endpoint, prompt, streams=streams)
            await follow_up(endpoint, prompt, streams=streams)
