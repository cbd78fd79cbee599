# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==0.3.26"]
# ///
"""The client raises when a stream holds the same task twice."""

import asyncio

import httpx
from a2a.client import ClientConfig, ClientFactory, create_text_message_object
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, TaskState, TaskStatus
from a2a.utils import new_task

CARD = AgentCard(
    name="Agent",
    description="An agent.",
    url="http://127.0.0.1/",
    version="1",
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[],
)


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = new_task(context.message)
        await event_queue.enqueue_event(task)
        done = TaskStatus(state=TaskState.completed)
        await event_queue.enqueue_event(task.model_copy(update={"status": done}))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore())
    app = A2AStarletteApplication(CARD, handler).build()
    message = create_text_message_object(content="Hello")
    print("expected: 2 events")
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=CARD.url) as http:
        client = ClientFactory(ClientConfig(httpx_client=http)).create(CARD)
        try:
            print("got:", len([event async for event in client.send_message(message)]), "events")
        except Exception as error:
            print("got:", error)


asyncio.run(main())

# Output:
# expected: 2 events
# got: Invalid arguments error: Task is already set, create new manager for new tasks.
