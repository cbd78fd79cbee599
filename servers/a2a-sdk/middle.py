"""An AgentExecutor of our own that relays to another agent with a2a-sdk's client.

The SDK has no delegation of its own, so all that is handed on here is handed on by this code.
"""

from uuid import uuid4

import httpx
from a2a import plugins
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import new_task_from_user_message
from a2a.plugins.otel import OpenTelemetryPlugin
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import (
    CancelTaskRequest,
    Message,
    Role,
    SendMessageRequest,
    StreamResponse,
    TaskState,
    TaskStatus,
)
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from starlette.types import ASGIApp

from kit.delegating import delegating
from kit.hosting import Site, host
from kit.sdk_app import serve_executor
from kit.tracing import extract_context, require_tracing


class RelayingExecutor(AgentExecutor):
    def __init__(self, end: Client) -> None:
        self._end = end
        # The end's id for each context and each task of our own.
        self._contexts: dict[str, str] = {}
        self._tasks: dict[str, str] = {}

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = context.current_task
        if task is None:
            task = new_task_from_user_message(context.message)
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        message = Message(
            message_id=str(uuid4()),
            role=Role.ROLE_USER,
            parts=context.message.parts,
            context_id=self._contexts.get(task.context_id),
            task_id=self._tasks.get(task.id),
        )
        async for event in self._end.send_message(SendMessageRequest(message=message)):
            await self._relay(event, updater)

    async def _relay(self, event: StreamResponse, updater: TaskUpdater) -> None:
        if event.HasField("message"):
            self._contexts[updater.context_id] = event.message.context_id
            await updater.add_artifact(list(event.message.parts), last_chunk=True)
            await updater.complete()
        elif event.HasField("task"):
            is_continued = updater.task_id in self._tasks
            self._contexts[updater.context_id] = event.task.context_id
            self._tasks[updater.task_id] = event.task.id
            for artifact in event.task.artifacts:
                await updater.add_artifact(list(artifact.parts), artifact.artifact_id)
            # A stream that continues a task may begin with the wait that our message ends.
            if not (
                is_continued and event.task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED
            ):
                await relay_status(event.task.status, updater)
        elif event.HasField("artifact_update"):
            update = event.artifact_update
            await updater.add_artifact(
                list(update.artifact.parts),
                update.artifact.artifact_id,
                append=update.append,
                last_chunk=update.last_chunk,
            )
        else:
            await relay_status(event.status_update.status, updater)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        if task_id := self._tasks.get(context.task_id):
            await self._end.cancel_task(CancelTaskRequest(id=task_id))
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def relay_status(status: TaskStatus, updater: TaskUpdater) -> None:
    if status.state != TaskState.TASK_STATE_SUBMITTED:
        parts = list(status.message.parts)
        await updater.update_status(
            status.state, updater.new_agent_message(parts) if parts else None
        )


async def build(site: Site, end_url: str) -> ASGIApp:
    # The SDK's own 5 s would end a call that is held.
    http = await site.resources.enter_async_context(httpx.AsyncClient(timeout=60))
    end = await create_client(end_url, ClientConfig(httpx_client=http))
    app = await serve_executor(RelayingExecutor(end), site)
    if site.options.get("read_baggage"):
        # remedy: read-baggage
        app.add_middleware(extract_context)
        # end of remedy
    return app


trace.set_tracer_provider(TracerProvider())
plugins.set_global(plugins.sequential(OpenTelemetryPlugin()))
require_tracing()
host("via-a2a-sdk", ["a2a-sdk"], delegating(build))
