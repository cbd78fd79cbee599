# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk==0.3.26"]
# ///
"""After tasks/cancel succeeds, the task's own stream gets no event and stays open."""

import asyncio

from a2a.client import create_text_message_object
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import MessageSendParams, Task, TaskIdParams, TaskStatusUpdateEvent
from a2a.utils import new_task


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        await event_queue.enqueue_event(new_task(context.message))
        await asyncio.sleep(3600)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore())
    message = create_text_message_object(content="Hello")
    stream = handler.on_message_send_stream(MessageSendParams(message=message))
    task = await anext(stream)
    assert isinstance(task, Task)
    canceled = await handler.on_cancel_task(TaskIdParams(id=task.id))
    assert canceled and canceled.status.state == "canceled"
    print("expected: the stream says canceled")
    try:
        event = await asyncio.wait_for(anext(stream), 5)
        assert isinstance(event, TaskStatusUpdateEvent)
        print("got: the stream says", event.status.state.value)
    except TimeoutError:
        print("got: the stream is open and silent after 5 s")


asyncio.run(main())

# Output:
# expected: the stream says canceled
# got: the stream is open and silent after 5 s
