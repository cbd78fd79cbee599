"""Requests about a task that does not exist, has ended, or is in another context."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from a2a_interop._core import OPEN_INTERFACE, Blocked, Disturbed, NotApplicable, Order, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.known_tasks import is_missing
from a2a_interop._subjects.calls.odd_requests import (
    message_to_no_task,
    subscribe,
    those_allowed,
    unknown_id,
)
from a2a_interop._subjects.calls.prompts import first_task, first_turn
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._subjects.findings import Attempts, fail_alike, has_code, why_denied
from a2a_interop._subjects.legacy_rules import is_left_out
from a2a_interop._subjects.tasks.scenarios import real_messages_first
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation, State
from a2a_interop._wire.reply import Reply

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Refusals:
    attempts: Attempts
    unproven: Blocked | Disturbed | None
    """Why the right errors would show nothing."""


@dataclass
class EndedTask:
    """Requests about the first task, which has ended."""

    is_purged: bool
    unknown_task: Outcome | None
    outcomes: dict[Operation, Outcome] = field(default_factory=dict)
    controls: dict[Operation, Outcome] = field(default_factory=dict)
    """The same requests about a task that does not exist. A message has the first as its own."""
    mismatched: Outcome | None = None
    """A message that names the task and another context."""
    obstacle: Blocked | None = None
    """Why the rest were not sent."""

    def attempt(self, what: str, operation: Operation) -> Refusals:
        if (outcome := self.outcomes.get(operation)) is None:
            raise self.obstacle or NotApplicable
        purged = (ErrorCode.TASK_NOT_FOUND,) * self.is_purged
        attempts = Attempts({f"{what} a task that has ended": outcome}, self.unknown_task, purged)
        return Refusals(attempts, self._why_unproven(outcome))

    def _why_unproven(self, outcome: Outcome) -> Blocked | None:
        if denied := why_denied(outcome):
            return denied
        if self.is_purged and is_missing(outcome):
            return Blocked("the agent no longer has the task, which is legal once it has ended")
        if fail_alike(outcome, self.controls.get(outcome.operation)):
            return Blocked(f"{outcome.operation} gets {outcome.describe()} whatever task it names")
        return None


def message_to(endpoint: Endpoint, task: Reply, text: str = "") -> Json:
    """The duty to infer a task's context came with 1.0."""
    if endpoint.is_current or not task.context_id:
        return endpoint.message(text, taskId=task.task_id)
    return endpoint.message(text, taskId=task.task_id, contextId=task.context_id)


async def _about(endpoint: Endpoint, operation: Operation, task_id: str) -> Outcome:
    if operation is Operation.SUBSCRIBE:
        return await subscribe(endpoint, task_id)
    return await endpoint.call(operation, {"id": task_id})


async def _about_no_task(endpoint: Endpoint, operation: Operation) -> Outcome:
    ask = partial(_about, endpoint, operation, unknown_id())
    return await endpoint.once((_about_no_task, operation), ask)


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def ended_task(endpoint: Endpoint) -> EndedTask:
    """Last, since an agent that obeys one of these changes the task."""
    reply = (await first_task(endpoint)).reply
    if reply.state not in TERMINAL_STATES:
        raise Blocked("no task of ours has ended; pass a --prompt that the agent completes")
    stored = await endpoint.call(Operation.GET_TASK, {"id": reply.task_id})
    if stored.succeeded and not why_unreadable(stored) and stored.reply.state != reply.state:
        raise Blocked("GetTask does not follow the task's state", "carrier/agreement")
    seen = EndedTask(not stored.succeeded, endpoint.unknown_task)
    is_due = {
        Operation.SUBSCRIBE: endpoint.is_current and endpoint.declares("streaming"),
        Operation.CANCEL: reply.state != State.CANCELED,
    }
    try:
        for operation in filter(is_due.get, is_due):
            seen.controls[operation] = await _about_no_task(endpoint, operation)
            seen.outcomes[operation] = await _about(endpoint, operation, reply.task_id)
        sent = await endpoint.call(Operation.SEND, message_to(endpoint, reply))
        seen.outcomes[Operation.SEND] = sent
        if endpoint.is_current and sent.error and not seen.is_purged:
            params = endpoint.message(taskId=reply.task_id, contextId=unknown_id())
            seen.mismatched = await endpoint.call(Operation.SEND, params)
    except Blocked as obstacle:
        seen.obstacle = obstacle
    return seen


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def unknown_task(endpoint: Endpoint) -> Refusals:
    """Last, since its controls are the requests of `ended_task`."""
    await real_messages_first(endpoint)
    calls = {"CancelTask": _about_no_task(endpoint, Operation.CANCEL)}
    if endpoint.declares("streaming"):
        calls["SubscribeToTask"] = _about_no_task(endpoint, Operation.SUBSCRIBE)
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
        if _is_offered(outcome, makes_tasks=bool(real_id))
    }
    if not judged:
        raise Blocked("the agent supports no operation on tasks")
    refusals = list(judged.values())
    unproven = endpoint.no_conversation or await _why_nothing_is_found(endpoint, refusals)
    return Refusals(Attempts(judged, also_right=also_right), unproven)


def _is_offered(outcome: Outcome, *, makes_tasks: bool) -> bool:
    if has_code(outcome, ErrorCode.UNSUPPORTED_OPERATION):
        return makes_tasks and outcome.operation in (Operation.GET_TASK, Operation.SEND)
    return not (outcome.operation is Operation.SUBSCRIBE and is_left_out(outcome))


async def _why_nothing_is_found(endpoint: Endpoint, refusals: list[Outcome]) -> Blocked | None:
    """To an agent that makes no tasks every id is unknown, so it needs no control."""
    ours = {Operation.GET_TASK: (await first_turn(endpoint)).stored}
    with suppress(Blocked):
        ours |= (await ended_task(endpoint)).outcomes
    for refusal in filter(is_missing, refusals):
        if fail_alike(refusal, ours.get(refusal.operation)):
            return Blocked(f"{refusal.operation} gets {refusal.describe()} for a task of ours too")
    return None
