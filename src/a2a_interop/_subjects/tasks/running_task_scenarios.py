"""A client polls a task that is at work, and cancels one."""

import asyncio
from dataclasses import dataclass
from functools import partial

from a2a_interop._core import Blocked
from a2a_interop._peers.pair import Pair, text_message
from a2a_interop._peers.running_task import PATIENCE, RunningTask
from a2a_interop._subjects.calls.scenarios import OperationCall, operate, over_each_binding
from a2a_interop._waiting import wait_until
from a2a_interop._wire.protocol import SETTLED_STATES, Binding

# How long canceled work is given to show itself, after the other task has finished.
_GRACE_SECONDS = 0.1


async def start(
    pair: Pair, binding: Binding, task: RunningTask, **settings: object
) -> OperationCall:
    return await operate(
        pair, "start", (), messages=[text_message(task.prompt)], binding=binding, **settings
    )


def is_under_way(call: OperationCall) -> bool:
    return bool(call.state and call.ids["task_id"]) and call.state not in SETTLED_STATES


@dataclass(frozen=True)
class Polled:
    started: OperationCall
    expected: str
    while_running: OperationCall | None = None
    at_the_end: OperationCall | None = None


async def _polled(pair: Pair, binding: Binding) -> Polled:
    task = RunningTask(pair.deployment)
    started, expected = await start(pair, binding, task), pair.script.answer([task.prompt])
    if not is_under_way(started):
        await task.release()
        return Polled(started, expected)
    get = partial(operate, pair, "get", binding=binding, **started.ids)
    while_running = await get()
    await task.finish()
    last = await wait_until(get, lambda got: not is_under_way(got), seconds=PATIENCE)
    return Polled(started, expected, while_running, last)


@dataclass(frozen=True)
class Canceled:
    canceled: OperationCall
    tool_calls: int
    """Of two tasks that were released together, one of them canceled."""


async def _canceled(pair: Pair, binding: Binding) -> Canceled:
    task = RunningTask(pair.deployment)
    started, other = await start(pair, binding, task), await start(pair, binding, task)
    for each in (started, other):
        if not is_under_way(each):
            await task.release()
            raise Blocked(f"starting a task got {each.received.describe()}", by="task/polling")
    await task.reached(times=2)
    canceled = await operate(pair, "cancel", binding=binding, **started.ids)
    await task.finish()
    await asyncio.sleep(_GRACE_SECONDS)
    return Canceled(canceled, (await pair.deployment.facts()).tool_calls.count(task.key))


POLLED = over_each_binding(_polled, "polling")
CANCELED = over_each_binding(_canceled, "cancel", "concurrency")
