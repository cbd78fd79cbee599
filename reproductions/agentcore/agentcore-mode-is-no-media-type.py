# /// script
# requires-python = ">=3.11"
# dependencies = ["bedrock-agentcore[a2a-v1]==1.25.0", "a2a-sdk==1.4.1"]
# ///
"""The card that build_a2a_app writes gives "text" as its modes, which is no media type."""

import asyncio

import httpx
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from bedrock_agentcore.runtime import build_a2a_app


class Idle(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        pass

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        pass


async def main() -> None:
    async with httpx.AsyncClient(transport=httpx.ASGITransport(build_a2a_app(Idle()))) as http:
        card = (await http.get("http://127.0.0.1/.well-known/agent-card.json")).json()
    print("expected: ['text/plain'] in, ['text/plain'] out")
    print(f"got: {card['defaultInputModes']} in, {card['defaultOutputModes']} out")


asyncio.run(main())

# Output:
# expected: ['text/plain'] in, ['text/plain'] out
# got: ['text'] in, ['text'] out
