"""A task's state, and the events that each change sends to its listeners."""

import asyncio
import copy
import uuid
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from a2a_interop._wire.lenient import Json, without_none
from a2a_interop._wire.protocol import AGENT, SETTLED_STATES, State


def new_id() -> str:
    return str(uuid.uuid4())


def _status(state: State, message: Json | None = None) -> Json:
    timestamp = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return without_none({"state": state, "message": message, "timestamp": timestamp})


@dataclass
class Task:
    context_id: str
    owner: str
    id: str = field(default_factory=new_id)
    status: Json = field(default_factory=lambda: _status(State.SUBMITTED))
    artifacts: dict[str, list[Json]] = field(default_factory=dict)
    history: list[Json] = field(default_factory=list)
    push_configs: dict[str, Json] = field(default_factory=dict)
    work: asyncio.Task[None] | None = None
    _listeners: list[asyncio.Queue[Json]] = field(default_factory=list)

    @property
    def state(self) -> State:
        return State(self.status["state"])

    @property
    def ids(self) -> Json:
        return {"taskId": self.id, "contextId": self.context_id}

    def snapshot(self, history_length: int | None = None, *, artifacts: bool = True) -> Json:
        task: Json = {"id": self.id, "contextId": self.context_id, "status": self.status}
        if artifacts and self.artifacts:
            task["artifacts"] = [
                {"artifactId": artifact_id, "parts": parts}
                for artifact_id, parts in self.artifacts.items()
            ]
        if history_length != 0:
            task["history"] = self.history[-(history_length or 0) :]
        return copy.deepcopy(task)

    def set_state(self, state: State, text: str | None = None, parts: Sequence[Json] = ()) -> None:
        if replaced := self.status.get("message"):
            self.history.append(replaced)
        message = None
        if parts := [{"text": text}, *parts] if text else list(parts):
            message = {"messageId": new_id(), "role": AGENT, "parts": parts, **self.ids}
        self.status = _status(state, message)
        self._publish({"statusUpdate": self.ids | {"status": self.status}})

    def add_chunk(self, artifact_id: str, parts: list[Json], *, last: bool) -> None:
        append = artifact_id in self.artifacts
        self.artifacts.setdefault(artifact_id, []).extend(parts)
        artifact = {"artifactId": artifact_id, "parts": parts}
        update = {"artifact": artifact, "append": append, "lastChunk": last}
        self._publish({"artifactUpdate": self.ids | update})

    def _publish(self, event: Json) -> None:
        for listener in self._listeners:
            listener.put_nowait(event)

    def follow(self, history_length: int | None = None) -> AsyncIterator[Json]:
        """The task as it is now, then each change until it next settles."""
        listener: asyncio.Queue[Json] = asyncio.Queue()
        listener.put_nowait({"task": self.snapshot(history_length)})
        self._listeners.append(listener)
        return self._drain(listener)

    async def _drain(self, listener: asyncio.Queue[Json]) -> AsyncIterator[Json]:
        try:
            while True:
                event = await listener.get()
                yield event
                if event.get("statusUpdate", {}).get("status", {}).get("state") in SETTLED_STATES:
                    return
        finally:
            self._listeners.remove(listener)
