"""Workarounds in the components that FastA2A lets one replace."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import anyio
from fasta2a.broker import InMemoryBroker
from fasta2a.event_bus import InMemoryEventBus
from fasta2a.pydantic_ai import AgentWorker
from fasta2a.schema import (
    Part,
    StreamResponse,
    Task,
    TaskIdParams,
    TaskSendParams,
)
from fasta2a.storage import InMemoryStorage
from pydantic_ai import ModelRequestPart


# remedy: storage
# InMemoryStorage is from fasta2a.storage, and Task from fasta2a.schema.
class MendedStorage(InMemoryStorage[Any]):
    async def load_task(self, task_id: str, history_length: int | None = None) -> Task | None:
        task = await super().load_task(task_id)
        if task is None or history_length is None:
            return task
        return {**task, "history": task["history"][-history_length:] if history_length else []}

    async def submit_task(self, *args: Any, **kwargs: Any) -> Task:
        return in_utc(await super().submit_task(*args, **kwargs))

    async def update_task(self, *args: Any, **kwargs: Any) -> Task:
        return in_utc(await super().update_task(*args, **kwargs))


def in_utc(task: Task) -> Task:
    task["status"]["timestamp"] = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return task


# end of remedy


# remedy: worker
# AgentWorker and worker_lifespan are from fasta2a.pydantic_ai, InMemoryBroker from fasta2a.broker.
@dataclass
class MendedWorker(AgentWorker[Any, Any]):
    running: dict[str, anyio.CancelScope] = field(default_factory=dict)

    async def _loop(self) -> None:
        """Runs tasks side by side."""
        async with anyio.create_task_group() as group:
            async for operation in self.broker.receive_task_operations():
                group.start_soon(self._handle_task_operation, operation)

    async def run_task(self, params: TaskSendParams) -> None:
        with anyio.CancelScope() as self.running[params["id"]]:
            try:
                await super().run_task(params)
            finally:
                del self.running[params["id"]]

    async def cancel_task(self, params: TaskIdParams) -> None:
        if scope := self.running.get(params["id"]):
            scope.cancel()
            await self.storage.update_task(params["id"], state="canceled")

    def _request_parts_from_a2a(self, parts: list[Part]) -> list[ModelRequestPart]:
        """The model gets a data part as text."""
        as_text = [
            Part(text=f"Data: {json.dumps(part['data'])}") if "data" in part else part
            for part in parts
        ]
        return super()._request_parts_from_a2a(as_text)


class CancelingBroker(InMemoryBroker):
    worker: MendedWorker

    async def cancel_task(self, params: TaskIdParams) -> None:
        """Not through the queue, so that the reply shows the task as canceled."""
        await self.worker.cancel_task(params)


# end of remedy


# remedy: first-chunk
# InMemoryEventBus is from fasta2a.event_bus.
class OpeningEventBus(InMemoryEventBus):
    def __init__(self) -> None:
        super().__init__()
        self.opened: dict[str, set[str]] = {}

    async def emit(self, task_id: str, event: StreamResponse) -> None:
        if update := event.get("artifact_update"):
            opened = self.opened.setdefault(task_id, set())
            if update["artifact"]["artifact_id"] not in opened:
                opened.add(update["artifact"]["artifact_id"])
                update["append"] = False
        await super().emit(task_id, event)

    async def close(self, task_id: str) -> None:
        self.opened.pop(task_id, None)
        await super().close(task_id)


# end of remedy
