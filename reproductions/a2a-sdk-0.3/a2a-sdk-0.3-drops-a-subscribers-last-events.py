# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk==0.3.26"]
# ///
"""A subscriber that reads more slowly than the first caller never gets the final status."""

import asyncio

from a2a.client import create_text_message_object
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import MessageSendParams, Task, TaskIdParams, TaskStatusUpdateEvent
from a2a.utils import new_task

subscribed = asyncio.Event()


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = new_task(context.message)
        await event_queue.enqueue_event(task)
        await subscribed.wait()
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        await asyncio.sleep(0.1)
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore())
    message = create_text_message_object(content="Hello")
    stream = handler.on_message_send_stream(MessageSendParams(message=message))
    task = await anext(stream)
    assert isinstance(task, Task)
    subscription = handler.on_resubscribe_to_task(TaskIdParams(id=task.id))
    asyncio.get_running_loop().call_later(0.1, subscribed.set)
    events = [await anext(subscription)]
    # The first caller reads to the end while the subscriber is busy with that event.
    async for _ in stream:
        pass
    events += [event async for event in subscription]
    states = [each.status.state.value for each in events if isinstance(each, TaskStatusUpdateEvent)]
    print("expected: the subscriber sees working, completed")
    print("got: the subscriber sees", ", ".join(states))


asyncio.run(main())

# Output:
# expected: the subscriber sees working, completed
# got: the subscriber sees working
