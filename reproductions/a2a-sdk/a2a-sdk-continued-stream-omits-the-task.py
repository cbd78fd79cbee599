# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk==1.4.1"]
# ///
"""A stream that continues a waiting task does not begin with the Task."""

import asyncio

from a2a.helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, Role, SendMessageRequest, Task


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message and context.task_id and context.context_id
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        if context.current_task:
            # To enqueue the task again here logs the error "Task ... already exists".
            await updater.complete()
        else:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
            await updater.requires_input()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    card = AgentCard(capabilities=AgentCapabilities(streaming=True))
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore(), card)
    first = new_text_message("Book a table.", role=Role.ROLE_USER)
    task = await handler.on_message_send(SendMessageRequest(message=first), ServerCallContext())
    assert isinstance(task, Task)
    reply = new_text_message(
        "For two.", context_id=task.context_id, task_id=task.id, role=Role.ROLE_USER
    )
    stream = handler.on_message_send_stream(SendMessageRequest(message=reply), ServerCallContext())
    events = [type(event).__name__ async for event in stream]
    print("expected: Task, TaskStatusUpdateEvent")
    print("got:", ", ".join(events))


asyncio.run(main())

# Output:
# expected: Task, TaskStatusUpdateEvent
# got: TaskStatusUpdateEvent
