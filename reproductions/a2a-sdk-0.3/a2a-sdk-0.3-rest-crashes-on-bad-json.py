# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==0.3.26"]
# ///
"""Over HTTP+JSON, a body that is not JSON gets HTTP 500."""

import asyncio

import httpx
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard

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
        raise NotImplementedError

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore())
    app = A2ARESTFastAPIApplication(CARD, handler).build()
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=CARD.url) as http:
        headers = {"Content-Type": "application/json"}
        response = await http.post("/v1/message:send", content="{", headers=headers)
    print("expected: HTTP 400")
    print("got: HTTP", response.status_code, response.text)


asyncio.run(main())

# Output:
# expected: HTTP 400
# got: HTTP 500 {"message":"unknown exception"}
