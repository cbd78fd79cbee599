"""The operations of §3.1 on the scripted agent, apart from any binding."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from a2a_interop._kit.script import Script, Turn, describe_part
from a2a_interop._reference.server import params as read
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import Json, as_object, as_text
from a2a_interop._wire.protocol import (
    INTERRUPTED_STATES,
    TERMINAL_STATES,
    ErrorCode,
    Operation,
    State,
)
from a2a_interop._wire.reply import parts_of, text_of

_DEFAULT_PAGE_SIZE = 50
_MAX_PAGE_SIZE = 100


@dataclass(frozen=True)
class Request:
    operation: Operation
    params: Json
    caller: str = ""
    """Who is asking. A caller sees only their own tasks (§13.1)."""


class Agent:
    def __init__(self, card: Json, script: Script) -> None:
        self.card = card
        self._script = script
        self._tasks: dict[str, Task] = {}
        self._prompts: dict[tuple[str, str], list[str]] = defaultdict(list)

    async def call(self, request: Request) -> Json:
        """Any operation that does not stream."""
        if request.operation is Operation.SEND:
            return await self._send(request)
        handlers: dict[Operation, Callable[[Request], Json]] = {
            Operation.GET_TASK: self._get,
            Operation.LIST_TASKS: self._list,
            Operation.CANCEL: self._cancel,
            Operation.EXTENDED_CARD: self._extended_card,
        }
        return handlers.get(request.operation, self._push_config)(request)

    def stream(self, request: Request) -> AsyncIterator[Json]:
        """Refuses at once, and not from inside the stream."""
        self._require("streaming", ErrorCode.UNSUPPORTED_OPERATION)
        if request.operation is Operation.STREAM:
            history_length = _history_length(request)
            return self._start(request).follow(history_length)
        task = self._find(request, "id")
        if task.state in TERMINAL_STATES:
            raise Refusal(ErrorCode.UNSUPPORTED_OPERATION, "the task has ended")
        return task.follow()

    def _require(self, capability: str, code: ErrorCode) -> None:
        if not declares(self.card, capability):
            raise Refusal(code, f"this agent does not offer {capability}")

    def _find(self, request: Request, name: str, holder: Json | None = None) -> Task:
        task = self._tasks.get(read.required_text(holder or request.params, name))
        if task is None or task.owner != request.caller:
            raise Refusal(ErrorCode.TASK_NOT_FOUND, "no such task")
        return task

    async def _send(self, request: Request) -> Json:
        history_length = _history_length(request)
        task = self._start(request)
        if not as_object(request.params.get("configuration")).get("returnImmediately"):
            async for _ in task.follow():
                pass
        return {"task": task.snapshot(history_length)}

    def _start(self, request: Request) -> Task:
        message = read.message(request.params)
        context_id = as_text(message.get("contextId"))
        if message.get("taskId"):
            task = self._find(request, "taskId", message)
            if context_id not in ("", task.context_id):
                raise read.invalid("contextId is not the task's")
            if task.state not in INTERRUPTED_STATES:
                raise Refusal(ErrorCode.UNSUPPORTED_OPERATION, "the task is not waiting for input")
            task.set_state(State.WORKING)
        else:
            task = Task(context_id or new_id(), request.caller)
            self._tasks[task.id] = task
        task.history.append(message | task.ids)
        task.work = asyncio.create_task(self._work(task, parts_of(message)))
        return task

    async def _work(self, task: Task, parts: list[Json]) -> None:
        prompts = self._prompts[task.owner, task.context_id]
        prompts.append(text_of(parts))
        turn = self._script.turn(prompts, None, self._attachments(parts))
        task.set_state(State.WORKING)
        await turn.pause()
        if turn.then == "call":
            task.set_state(State.WORKING, turn.text)
            turn = self._script.turn(prompts, self._script.lookup_code(turn.argument))
        _conclude(task, turn)

    def _attachments(self, parts: list[Json]) -> list[str]:
        return [describe_part(part) for part in parts if "text" not in part]

    def _get(self, request: Request) -> Json:
        return self._find(request, "id").snapshot(read.count(request.params, "historyLength"))

    def _list(self, request: Request) -> Json:
        params = request.params
        size = read.count(params, "pageSize")
        if size is not None and not 1 <= size <= _MAX_PAGE_SIZE:
            raise read.invalid(f"pageSize must be from 1 to {_MAX_PAGE_SIZE}")
        size = size or _DEFAULT_PAGE_SIZE
        tasks = [
            task
            for task in reversed(self._tasks.values())
            if task.owner == request.caller
            and params.get("contextId") in (None, "", task.context_id)
            and params.get("status") in (None, task.state)
            and task.status["timestamp"] >= as_text(params.get("statusTimestampAfter"))
        ]
        tasks.sort(key=lambda task: task.status["timestamp"], reverse=True)
        cursors = [task.id for task in tasks] + [""]
        token = params.get("pageToken")
        if token and token not in cursors:
            raise read.invalid("pageToken is not one that this agent gave")
        start = cursors.index(token) if token else 0
        history_length = read.count(params, "historyLength")
        artifacts = params.get("includeArtifacts") in (True, "true")
        page = tasks[start : start + size]
        return {
            "tasks": [task.snapshot(history_length, artifacts=artifacts) for task in page],
            "nextPageToken": cursors[start + len(page)],
            "pageSize": size,
            "totalSize": len(tasks),
        }

    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        if task.state in TERMINAL_STATES:
            raise Refusal(ErrorCode.TASK_NOT_CANCELABLE, "the task has ended")
        if task.work:
            task.work.cancel()
        task.set_state(State.CANCELED)
        return task.snapshot()

    def _extended_card(self, request: Request) -> Json:
        self._require("extendedAgentCard", ErrorCode.UNSUPPORTED_OPERATION)
        return self.card

    def _push_config(self, request: Request) -> Json:
        self._require("pushNotifications", ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED)
        task = self._find(request, "taskId")
        if request.operation is Operation.LIST_PUSH:
            return {"configs": list(task.push_configs.values())}
        if request.operation is Operation.CREATE_PUSH:
            read.required_text(request.params, "url")
            config = request.params | {"id": as_text(request.params.get("id")) or new_id()}
            task.push_configs[config["id"]] = config
            return config
        config_id = read.required_text(request.params, "id")
        if request.operation is Operation.DELETE_PUSH:
            task.push_configs.pop(config_id, None)
            return {}
        if config_id not in task.push_configs:
            raise Refusal(ErrorCode.TASK_NOT_FOUND, "no such push notification config")
        return task.push_configs[config_id]


def _history_length(request: Request) -> int | None:
    return read.count(as_object(request.params.get("configuration")), "historyLength")


def _conclude(task: Task, turn: Turn) -> None:
    if turn.then == "raise":
        task.set_state(State.FAILED, "The agent failed.")
    elif turn.then == "ask":
        task.set_state(State.INPUT_REQUIRED, turn.text)
    else:
        artifact_id = new_id()
        *leading, last = turn.chunks
        for chunk in leading:
            task.add_chunk(artifact_id, [{"text": chunk}], last=False)
        task.add_chunk(artifact_id, [{"text": last}, *turn.parts], last=True)
        task.set_state(State.COMPLETED)
