"""A second valid caller reaches for the first one's task."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from a2a_interop._core import OPEN_INTERFACE, Blocked, NotApplicable, scenario
from a2a_interop._credentials.access import Access
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.auth.scenarios import controls, open_to_anonymous
from a2a_interop._subjects.auth.strangers import client_of, task_params
from a2a_interop._subjects.calls.admission import Admission, admission_of, is_kept_out
from a2a_interop._subjects.calls.odd_requests import those_allowed, unknown_id
from a2a_interop._subjects.tasks.listing_scenarios import list_within, tasks_in
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error
from a2a_interop._wire.reply import Reply

_OTHER_READS = (Operation.LIST_PUSH, Operation.SUBSCRIBE)


@dataclass(frozen=True)
class CrossAccess:
    """One operation by the second caller, on the first one's task and on one that nobody has."""

    theirs: Outcome
    nobodys: Outcome | None


@dataclass
class SecondCaller:
    task_id: str
    message_id: str
    """Of the message that began the task, if its history shows one."""
    accesses: list[CrossAccess]
    """GetTask comes first."""
    unproven: Blocked | None
    """Why it shows nothing if the second caller does not get the task."""
    listings: list[Outcome] = field(default_factory=list)
    unlisted: Blocked | None = None
    """Likewise, if its lists lack the task."""


@scenario(OPEN_INTERFACE)
async def second_caller(endpoint: Endpoint) -> SecondCaller:
    second = client_of(endpoint, await _second_credential(endpoint))
    task = await _spare_task(endpoint)

    async def call(operation: Operation, task_id: str) -> Outcome:
        return await endpoint.call(operation, task_params(operation, task_id), through=second)

    async def access(operation: Operation) -> CrossAccess:
        both = call(operation, task.task_id), call(operation, unknown_id())
        return CrossAccess(*await asyncio.gather(*both))

    accesses = [await access(Operation.GET_TASK)]
    began_with = as_text(task.history[0].get("messageId")) if task.history else ""
    unproven = await _why_nobody_reads(endpoint, second, task, accesses[0])
    seen = SecondCaller(task.task_id, began_with, accesses, unproven)
    accesses += (await those_allowed({each: access(each) for each in _OTHER_READS})).values()
    if second.offers(Operation.LIST_TASKS):
        try:
            await _list_as_both(endpoint, second, task, seen)
        except Blocked as cause:
            seen.unlisted = cause
    with suppress(Blocked):
        if endpoint.declares("pushNotifications"):
            accesses.append(await access(Operation.CREATE_PUSH))
            if accesses[-1].theirs.succeeded:
                await call(Operation.DELETE_PUSH, task.task_id)
    with suppress(Blocked):
        accesses.append(await _follow_up(endpoint, second, task))
    accesses.append(await access(Operation.CANCEL))
    return seen


async def _list_as_both(
    endpoint: Endpoint, second: ReferenceClient, task: Reply, seen: SecondCaller
) -> None:
    for filters in ({}, {"contextId": task.context_id}):
        seen.listings.append(await endpoint.call(Operation.LIST_TASKS, filters, through=second))
    own = await list_within(endpoint, task.context_id or unknown_id())
    if not any(each.get("id") == task.task_id for each in tasks_in(own)):
        raise Blocked("ListTasks does not show the task to its owner either")


async def _second_credential(endpoint: Endpoint) -> Access:
    seen, second = await controls(endpoint), endpoint.agent.access.second
    if not (seen.reason or second):
        raise NotApplicable
    if open_to_anonymous(seen):
        raise Blocked("even an anonymous caller gets in", "auth/anonymous-refused")
    if seen.wrong.at(Admission.ADMITTED):
        raise Blocked("even a made-up credential gets in", "auth/wrong-credential-refused")
    if second is None:
        raise Blocked(
            "this needs another valid caller; pass --second-bearer-env VAR, "
            "or set second_credential in a2a-interop.toml"
        )
    return second


async def _follow_up(endpoint: Endpoint, second: ReferenceClient, task: Reply) -> CrossAccess:
    message = endpoint.message(taskId=task.task_id, contextId=task.context_id)
    theirs = await endpoint.call(Operation.SEND, message, through=second)
    if not is_error(theirs, ErrorCode.UNSUPPORTED_OPERATION):
        return CrossAccess(theirs, None)
    # Either the task was found and has ended, or the agent continues no task at all.
    message = endpoint.message(taskId=unknown_id(), contextId=unknown_id())
    return CrossAccess(theirs, await endpoint.call(Operation.SEND, message, through=second))


async def _spare_task(endpoint: Endpoint) -> Reply:
    """A task of the first caller's that no other check minds being disturbed."""
    task = (await endpoint.conversation()).reply
    if task.task_id and task.state and task.state not in TERMINAL_STATES:
        task = (await endpoint.call(Operation.SEND, endpoint.message())).reply
    if not (task.task_id and task.state):
        raise Blocked("the agent made no task, so there is none for a second caller to ask for")
    return task


async def _why_nobody_reads(
    endpoint: Endpoint, second: ReferenceClient, task: Reply, read: CrossAccess
) -> Blocked | None:
    """A task that nobody gets, or a caller who gets none, would make any agent look partitioned."""
    own = await endpoint.call(Operation.GET_TASK, {"id": task.task_id})
    if not own.succeeded:
        return Blocked(f"GetTask does not give the task to its owner either: {own.describe()}")
    if read.nobodys and admission_of(read.nobodys) is Admission.ADMITTED:
        return None
    try:
        greeting = await endpoint.call(Operation.SEND, endpoint.message(), through=second)
    except Blocked as capped:
        return capped
    if not greeting.succeeded or is_kept_out(greeting):
        got = "a refusal" if greeting.succeeded else greeting.describe()
        return Blocked(f"the second credential must be a valid one, but its message got {got}")
    params = {"id": greeting.reply.task_id or unknown_id()}
    if not (await endpoint.call(Operation.GET_TASK, params, through=second)).succeeded:
        return Blocked("GetTask does not give the second caller a task of its own either")
    return None
