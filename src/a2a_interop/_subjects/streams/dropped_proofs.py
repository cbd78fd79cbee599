"""Agents that tie a task to its stream, leave a stream behind, or lose that of a waiting task."""

import asyncio
from collections.abc import AsyncIterator

from a2a_interop._faults.altered_server import GRPC, JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.conversing import (
    BOOK,
    PAY,
    ConversingAgent,
    UnhurriedAgent,
    thorough_proof,
    with_examples,
)
from a2a_interop._faults.proof import blocking, passing, proofs_about
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import SETTLED_STATES, ErrorCode, Operation, State

_OUTLIVES, _AGAIN, _TOLD = "task/outlives-stream", "stream/resubscribe", "stream/cancel-told"
_dropped = proofs_about("dropped stream", thorough_proof, base=UnhurriedAgent)
_waiting = proofs_about("waiting", thorough_proof, card=with_examples(BOOK, PAY))


class _Notices(UnhurriedAgent):
    """It is told when a caller leaves a stream before its end."""

    def stream(self, request: Request) -> AsyncIterator[Json]:
        return self._watched(request.operation, super().stream(request))

    async def _watched(
        self, operation: Operation, events: AsyncIterator[Json]
    ) -> AsyncIterator[Json]:
        task = None
        try:
            async for event in events:
                task = task or self._tasks.get(event.get("task", {}).get("id"))
                yield event
        finally:
            if task and task.work and task.state not in SETTLED_STATES:
                self.on_leaving(operation, task, task.work)

    def on_leaving(self, operation: Operation, task: Task, work: asyncio.Task[None]) -> None: ...


class _StopsWork(_Notices):
    def on_leaving(self, operation: Operation, task: Task, work: asyncio.Task[None]) -> None:
        work.cancel()


class _Cancels(_Notices):
    on: Operation = Operation.STREAM

    def on_leaving(self, operation: Operation, task: Task, work: asyncio.Task[None]) -> None:
        if operation is self.on:
            work.cancel()
            task.set_state(State.CANCELED)


class _CancelsForASubscriber(_Cancels):
    on = Operation.SUBSCRIBE


class _ClosesItsQueue(_Notices):
    def on_leaving(self, operation: Operation, task: Task, work: asyncio.Task[None]) -> None:
        self.heard["dropped"].append(task.id)

    def stream(self, request: Request) -> AsyncIterator[Json]:
        if request.params.get("id") in self.heard["dropped"]:
            raise Refusal(ErrorCode.TASK_NOT_FOUND, "the task has no queue")
        return super().stream(request)


class _CancelsInSilence(UnhurriedAgent):
    def _cancel(self, request: Request) -> Json:
        self._find(request, "id")._listeners = []
        return super()._cancel(request)


class _SubscribesOnlyToWork(ConversingAgent):
    def stream(self, request: Request) -> AsyncIterator[Json]:
        task = self._tasks.get(request.params.get("id", ""))
        if task and task.state is State.INPUT_REQUIRED:
            raise Refusal(ErrorCode.TASK_NOT_FOUND, "the task has no queue")
        return super().stream(request)


def _unwrap_a_waiting_booking(event: Json) -> None:
    """Not a task that waits by chance, which would show the fault to other checks too."""
    task = event.get("task", {})
    if task.get("status", {}).get("state") == State.INPUT_REQUIRED and BOOK in str(task):
        event.update(event.pop("task"))


class _Instant(ConversingAgent):
    seconds = 0


PROOFS = [
    passing(
        _dropped("the task goes on", dialects=[JSONRPC, REST, JSONRPC_0_3]),
        _OUTLIVES,
        _AGAIN,
        _TOLD,
    ),
    passing(_dropped("over gRPC", base=ConversingAgent, dialects=[GRPC]), _OUTLIVES),
    blocking(_dropped("the task is too quick", base=_Instant), _TOLD),
    _dropped("the work stops", {_OUTLIVES: "stayed in TASK_STATE_WORKING"}, base=_StopsWork),
    _dropped("the task is canceled", {_OUTLIVES: "TASK_STATE_CANCELED"}, base=_Cancels),
    _dropped(
        "a subscriber's leaving cancels",
        {_AGAIN: "one subscriber left"},
        base=_CancelsForASubscriber,
    ),
    _dropped("no subscription after it", {_AGAIN: "got error -32001"}, base=_ClosesItsQueue),
    _dropped("a cancellation is not told", {_TOLD: "stayed open"}, base=_CancelsInSilence),
    _waiting(
        "the stream of an answer opens with an update",
        {"stream/first-event": "continues a task"},
        events=lambda events: events[len(events[0]["task"]["history"]) > 1 :],
    ),
    _waiting(
        "no subscription",
        {"stream/waiting-subscribable": "has no queue"},
        base=_SubscribesOnlyToWork,
    ),
    _waiting(
        "a subscription opens with a task that has no wrapper",
        {"stream/waiting-subscribable": "no wrapper"},
        after={Operation.SUBSCRIBE: _unwrap_a_waiting_booking},
    ),
]
