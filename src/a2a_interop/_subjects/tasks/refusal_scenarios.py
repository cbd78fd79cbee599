"""Requests about a task that does not exist, has ended, or is in another context."""

import re
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._config import Prompt
from a2a_interop._core import OPEN_INTERFACE, Blocked, NotApplicable, Order, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.running_task import new_key
from a2a_interop._subjects.calls.odd_requests import (
    message_to_no_task,
    subscribe,
    those_allowed,
    unknown_id,
)
from a2a_interop._subjects.calls.prompts import AnsweredPrompt, first_task, turn_of
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._subjects.findings import Attempts, has_code
from a2a_interop._subjects.tasks.scenarios import real_messages_first
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, TERMINAL_STATES, ErrorCode, Operation, State

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass
class EndedTask:
    """Requests about the first task, which has ended. A None was not sent."""

    is_purged: bool
    unknown_task: Outcome | None
    subscription: Outcome | None = None
    cancel: Outcome | None = None
    message: Outcome | None = None
    mismatched: Outcome | None = None
    """A message that names the task and another context."""
    obstacle: Blocked | None = None
    """Why the rest were not sent."""

    def attempt(self, what: str, outcome: Outcome | None) -> Attempts:
        if outcome is None:
            raise self.obstacle or NotApplicable
        purged = (ErrorCode.TASK_NOT_FOUND,) * self.is_purged
        return Attempts({f"{what} a task that has ended": outcome}, self.unknown_task, purged)


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def ended_task(endpoint: Endpoint) -> EndedTask:
    """Last, since an agent that obeys one of these changes the task."""
    reply = (await first_task(endpoint)).reply
    task, is_current = {"id": reply.task_id}, endpoint.dialect.version == CURRENT
    if reply.state not in TERMINAL_STATES:
        raise Blocked("no task of ours has ended; pass a --prompt that the agent completes")
    stored = await endpoint.call(Operation.GET_TASK, task)
    if stored.succeeded and not why_unreadable(stored) and stored.reply.state != reply.state:
        raise Blocked("GetTask does not follow the task's state", "carrier/agreement")
    seen = EndedTask(not stored.succeeded, endpoint.unknown_task)
    try:
        if is_current and endpoint.declares("streaming"):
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


@dataclass(frozen=True)
class Continuation:
    waiting: Outcome
    outcome: Outcome


@scenario(OPEN_INTERFACE)
async def unknown_task(endpoint: Endpoint) -> Attempts:
    await real_messages_first(endpoint)
    calls = {"CancelTask": endpoint.call(Operation.CANCEL, {"id": unknown_id()})}
    if endpoint.declares("streaming"):
        calls["SubscribeToTask"] = subscribe(endpoint, unknown_id())
    if endpoint.is_current and not endpoint.no_conversation:
        calls["SendMessage"] = message_to_no_task(endpoint)
    assert endpoint.unknown_task is not None
    outcomes = {"GetTask": endpoint.unknown_task} | await those_allowed(calls)
    real_id = endpoint.first.reply.task_id if endpoint.first else ""
    # §3.3.2 lets an agent whose ids have another form call ours invalid.
    also_right = () if _UUID.fullmatch(real_id) else (ErrorCode.INVALID_PARAMS,)
    judged = {
        f"{name} with an unknown id": outcome
        for name, outcome in outcomes.items()
        if not has_code(outcome, ErrorCode.UNSUPPORTED_OPERATION)
        or (real_id and name in ("GetTask", "SendMessage"))
    }
    if not judged:
        raise Blocked("the agent supports no operation on tasks")
    return Attempts(judged, also_right=also_right)


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def waiting_task(endpoint: Endpoint) -> AnsweredPrompt:
    """Last, since an agent that takes a message to this task changes it."""
    turn = await first_task(endpoint)
    if endpoint.agent.scripted:
        asking = Prompt(text=f"question {new_key()}")
        outcome = await endpoint.call(Operation.SEND, endpoint.message(asking.text))
        turn = await turn_of(endpoint, "blocking", asking, outcome)
    if turn.reply.state != State.INPUT_REQUIRED:
        raise NotApplicable
    stored = await endpoint.call(Operation.GET_TASK, {"id": turn.reply.task_id})
    if stored.reply.state != turn.reply.state:
        raise Blocked("the task no longer waits for input")
    return turn


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def mismatched_context(endpoint: Endpoint) -> Outcome:
    """A message that names a task, and a context that is not that task's."""
    with suppress(NotApplicable):
        task_id = (await waiting_task(endpoint)).reply.task_id
        if endpoint.is_current:
            params = endpoint.message(taskId=task_id, contextId=unknown_id())
            return await endpoint.call(Operation.SEND, params)
    with suppress(Blocked):
        if mismatched := (await ended_task(endpoint)).mismatched:
            return mismatched
    raise NotApplicable


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def continuation(endpoint: Endpoint) -> Continuation:
    turn = await waiting_task(endpoint)
    if endpoint.is_current and (await mismatched_context(endpoint)).succeeded:
        raise Blocked("the task took the wrong message", "task/context-mismatch")
    params = endpoint.message(taskId=turn.reply.task_id)
    return Continuation(turn.final, await endpoint.call(Operation.SEND, params))
