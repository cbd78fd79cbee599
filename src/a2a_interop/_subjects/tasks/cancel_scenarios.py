"""Cancellations that --thorough adds: one that is read again later, and one of a waiting task."""

import asyncio
from dataclasses import replace

from a2a_interop._core import NotApplicable, Order, Scenario, thorough
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.prompts import poll
from a2a_interop._subjects.tasks.scenarios import Cancellation, canceled_task
from a2a_interop._subjects.tasks.timing import patience_of
from a2a_interop._subjects.tasks.waiting_scenarios import MOST_PROMPTS_TRIED, start_waiting
from a2a_interop._wire.protocol import Operation, State

_SECONDS_TO_TAKE_EFFECT = 3


@thorough(0, Order.QUIET, case="later")
async def _read_again(endpoint: Endpoint) -> Cancellation:
    """Work that was not stopped has ended by now, however slow it is."""
    seen = await canceled_task(endpoint)
    if not (seen.cancel and seen.cancel.succeeded):
        raise NotApplicable
    later = await poll(endpoint, seen.sent.reply.task_id, await patience_of(endpoint))
    return replace(seen, later=later, is_overdue=True)


@thorough(MOST_PROMPTS_TRIED, case="waiting")
async def _while_waiting(endpoint: Endpoint) -> Cancellation:
    turn = await start_waiting(endpoint)
    task = {"id": turn.reply.task_id}
    cancel = await endpoint.call(Operation.CANCEL, task)
    if cancel.succeeded and cancel.reply.state != State.CANCELED:
        await asyncio.sleep(_SECONDS_TO_TAKE_EFFECT)
    return Cancellation("", turn.final, cancel, await endpoint.call(Operation.GET_TASK, task))


CANCELLATIONS: list[Scenario[Cancellation]] = [canceled_task, _read_again, _while_waiting]
