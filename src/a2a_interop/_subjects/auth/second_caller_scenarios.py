"""A second valid caller reaches for the first one's task."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._core import OPEN_INTERFACE, Blocked, NotApplicable, scenario
from a2a_interop._credentials.access import Access
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.auth.scenarios import controls, open_to_anonymous
from a2a_interop._subjects.auth.strangers import client_of, task_params
from a2a_interop._subjects.calls.admission import Admission, admission_of, is_denial
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error
from a2a_interop._wire.reply import Reply

_READS = (Operation.GET_TASK, Operation.LIST_PUSH, Operation.SUBSCRIBE)


@dataclass(frozen=True)
class CrossAccess:
    """One operation by the second caller, on the first one's task and on one that nobody has."""

    theirs: Outcome
    nobodys: Outcome | None


@dataclass(frozen=True)
class SecondCaller:
    task_id: str
    message_id: str
    """Of the message that began the task, if its history shows one."""
    accesses: list[CrossAccess]
    """GetTask comes first."""
    listings: list[Outcome]


@scenario(OPEN_INTERFACE)
async def second_caller(endpoint: Endpoint) -> SecondCaller:
    second = client_of(endpoint, await _second_credential(endpoint))
    task = await _spare_task(endpoint)

    async def call(operation: Operation, task_id: str) -> Outcome:
        return await endpoint.call(operation, task_params(operation, task_id), through=second)

    async def access(operation: Operation) -> CrossAccess:
        both = call(operation, task.task_id), call(operation, unknown_id())
        return CrossAccess(*await asyncio.gather(*both))

    accesses = list(await asyncio.gather(*map(access, _READS)))
    filters = ({}, {"contextId": task.context_id}) if second.offers(Operation.LIST_TASKS) else ()
    listings = [await endpoint.call(Operation.LIST_TASKS, each, through=second) for each in filters]
    await _require_admitted(endpoint, second, [*listings, *(each.nobodys for each in accesses)])
    if endpoint.declares("pushNotifications"):
        accesses += [await access(Operation.CREATE_PUSH)]
        if accesses[-1].theirs.succeeded:
            await call(Operation.DELETE_PUSH, task.task_id)
    with suppress(Blocked):
        accesses.append(await _follow_up(endpoint, second, task))
    accesses.append(await access(Operation.CANCEL))
    began_with = as_text(task.history[0].get("messageId")) if task.history else ""
    return SecondCaller(task.task_id, began_with, accesses, listings)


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
    message = endpoint.message(taskId=unknown_id())
    return CrossAccess(theirs, await endpoint.call(Operation.SEND, message, through=second))


async def _spare_task(endpoint: Endpoint) -> Reply:
    """A task of the first caller's that no other check minds being disturbed."""
    task = (await endpoint.conversation()).reply
    if task.task_id and task.state and task.state not in TERMINAL_STATES:
        task = (await endpoint.call(Operation.SEND, endpoint.message())).reply
    if not (task.task_id and task.state):
        raise Blocked("the agent made no task, so there is none for a second caller to ask for")
    return task


async def _require_admitted(
    endpoint: Endpoint, second: ReferenceClient, outcomes: list[Outcome | None]
) -> None:
    """A second credential that gets in nowhere would make any agent look well partitioned."""
    if Admission.ADMITTED in map(admission_of, filter(None, outcomes)):
        return
    greeting = await endpoint.call(Operation.SEND, endpoint.message(), through=second)
    if not greeting.succeeded or is_denial(greeting):
        got = "a refusal" if greeting.succeeded else greeting.describe()
        raise Blocked(f"the second credential must be a valid one, but its message got {got}")
