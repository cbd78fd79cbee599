"""The messages that an agent really works on. Each is sent once, and many checks read it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from a2a_interop._config import Prompt
from a2a_interop._core import (
    OPEN_INTERFACE,
    Blocked,
    Disturbed,
    NotApplicable,
    Order,
    Unsupported,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.readability import is_out_of_order, why_unreadable
from a2a_interop._waiting import wait_until
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import UNSUCCESSFUL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

_STORE_LAG_SECONDS = 2
"""A task's store may be written a little after its reply."""
_LONGEST_POLL_SECONDS = 2

FOLLOW_UP = "follow-up"
NO_INTERFACE = "the card offers no interface that we may and can call"
NO_TASK = "the agent answered with a message, so there is no task to try this on"


async def poll(endpoint: Endpoint, task_id: str, seconds: float) -> Outcome:
    """GetTask until the task settles, the call fails or the time is up."""
    return await wait_until(
        partial(endpoint.call, Operation.GET_TASK, {"id": task_id}),
        lambda got: not got.succeeded or got.reply.is_settled or why_unreadable(got),
        seconds=seconds,
        longest_pause=_LONGEST_POLL_SECONDS,
    )


async def turn_of(
    endpoint: Endpoint, label: str, prompt: Prompt, outcome: Outcome, patience: float | None = None
) -> AnsweredPrompt:
    reply = outcome.reply
    if not has_task(outcome):
        return AnsweredPrompt(label, prompt, outcome, None)
    patience = patience or endpoint.agent.channel.long_wait
    if reply.is_settled:
        patience = _STORE_LAG_SECONDS
    stored = await poll(endpoint, reply.task_id, patience)
    if not reply.is_settled and is_error(stored, ErrorCode.TASK_NOT_FOUND):
        await asyncio.sleep(_STORE_LAG_SECONDS / 2)
        stored = await poll(endpoint, reply.task_id, patience)
    return AnsweredPrompt(label, prompt, outcome, stored)


def has_task(outcome: Outcome) -> bool:
    return outcome.succeeded and bool(outcome.reply.task_id and outcome.reply.state)


def require_task(sent: Outcome) -> None:
    if not has_task(sent):
        raise Blocked(NO_TASK if sent.succeeded else f"got {sent.describe()}")


def has_succeeded(turn: AnsweredPrompt) -> bool:
    reply = turn.reply
    return turn.outcome.succeeded and reply.is_settled and reply.state not in UNSUCCESSFUL_STATES


@scenario(OPEN_INTERFACE)
async def first_turn(endpoint: Endpoint) -> AnsweredPrompt:
    return await turn_of(endpoint, "blocking", endpoint.prompt, await endpoint.conversation())


async def further_turn(endpoint: Endpoint, **ids: str) -> AnsweredPrompt:
    """The first prompt again, in a new context unless `ids` name one."""
    sent = await endpoint.call(Operation.SEND, endpoint.message(**ids))
    return await turn_of(endpoint, "blocking", endpoint.prompt, sent)


async def first_task(endpoint: Endpoint) -> AnsweredPrompt:
    """The first turn, for scenarios that need it to have made a task that has settled."""
    turn = await first_turn(endpoint)
    if turn.stored is None:
        raise Blocked(NO_TASK)
    if not turn.reply.is_settled:
        by = "task/finishes" if turn.stored.succeeded else "task/retrievable"
        raise Blocked("the first task was not seen to finish", by)
    return turn


@scenario(OPEN_INTERFACE, order=Order.EARLY)
async def streamed(endpoint: Endpoint) -> Outcome:
    """The first prompt again, in a context of its own."""
    require_streaming(endpoint)
    await endpoint.conversation()
    return await endpoint.call(Operation.STREAM, endpoint.message())


def require_streaming(endpoint: Endpoint) -> None:
    if not endpoint.declares("streaming"):
        raise Unsupported("the card does not declare streaming")


@scenario(OPEN_INTERFACE)
async def first_turns(endpoint: Endpoint) -> Sequence[AnsweredPrompt]:
    """The blocking turn, and the streamed one if it gave a whole reply."""
    seen = [await first_turn(endpoint)]
    with suppress(Blocked, Unsupported):
        outcome = await streamed(endpoint)
        is_whole = outcome.succeeded and outcome.reply.is_settled
        if is_whole and not (why_unreadable(outcome) or is_out_of_order(outcome)):
            seen.append(await turn_of(endpoint, "streamed", endpoint.prompt, outcome))
    return seen


async def preferred_endpoint(agent: Agent) -> Endpoint:
    """The first that is open."""
    cause: Exception = Blocked(NO_INTERFACE)
    for endpoint in agent.endpoints:
        try:
            await endpoint.opened()
            return endpoint
        except (Blocked, Disturbed) as closed:
            cause = closed
    raise cause


def require_current(endpoint: Endpoint) -> None:
    """For a rule that came with 1.0."""
    if not endpoint.is_current:
        raise NotApplicable
