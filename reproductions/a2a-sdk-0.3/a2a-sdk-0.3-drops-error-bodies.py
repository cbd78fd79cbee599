# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==0.3.26"]
# ///
"""A streaming client loses the JSON-RPC error with which the SDK's own server refuses it."""

import asyncio

import httpx
from a2a.client import ClientConfig, ClientFactory, create_text_message_object
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard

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
        raise NotImplementedError

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore())
    app = A2AStarletteApplication(CARD, handler, max_content_length=100).build()
    message = create_text_message_object(content="Too long. " * 20)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=CARD.url) as http:
        # The same call without streaming shows the error that the server gives.
        for label, streaming in (("expected:", False), ("got:", True)):
            client = ClientFactory(ClientConfig(streaming=streaming, httpx_client=http)).create(
                CARD
            )
            try:
                print(label, [event async for event in client.send_message(message)])
            except Exception as error:
                print(label, type(error).__name__, str(error).partition(": Expected")[0])


asyncio.run(main())

# Output:
# expected: A2AClientJSONRPCError JSON-RPC Error code=-32600 data=None message='Payload too large'
# got: A2AClientHTTPError HTTP Error 400: Invalid SSE response or protocol error
