# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==0.3.26"]
# ///
"""Over HTTP+JSON, a request with no message runs the agent."""

import asyncio

import httpx
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard
from a2a.utils import new_agent_text_message

CARD = AgentCard(
    name="Agent",
    description="An agent.",
    url="http://127.0.0.1/",
    version="1",
    capabilities=AgentCapabilities(),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[],
)


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        await event_queue.enqueue_event(new_agent_text_message("The agent ran."))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore())
    app = A2ARESTFastAPIApplication(CARD, handler).build()
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=CARD.url) as http:
        response = await http.post("/v1/message:send", json={})
    said = response.json()["message"]["content"] if response.is_success else response.text
    print("expected: an HTTP 4xx error, since the message is required")
    print("got: HTTP", response.status_code, said)


asyncio.run(main())

# Output:
# expected: an HTTP 4xx error, since the message is required
# got: HTTP 200 [{'text': 'The agent ran.'}]
