"""A2AAgent as a tool, as Agent Framework documents it. Only the model is ours."""

import asyncio
import os
import sys
from collections.abc import Sequence
from typing import Any

import httpx
import uvicorn
from a2a.client import A2ACardResolver
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from agent_framework import (
    Agent,
    BaseChatClient,
    ChatResponse,
    Content,
    FunctionInvocationLayer,
    Message,
)
from agent_framework.a2a import A2AAgent, A2AExecutor
from starlette.applications import Starlette

URL = os.environ["SPECIALIST_URL"]


class StandIn(FunctionInvocationLayer[Any], BaseChatClient[Any]):
    """Always delegates, and reports what its tool gave it."""

    async def _inner_get_response(self, *, messages: Sequence[Message], **_: Any) -> ChatResponse:
        latest = messages[-1].contents[0]
        if latest.type == "function_result":
            content = Content.from_text(f"The specialist says: {latest.result}")
        else:
            content = Content.from_function_call("1", "specialist", arguments={"task": latest.text})
        return ChatResponse(messages=[Message("assistant", [content])])


async def specialist() -> A2AAgent:
    if sys.argv[1] == "url":
        return A2AAgent(name="specialist", url=URL)
    async with httpx.AsyncClient() as http:
        card = await A2ACardResolver(httpx_client=http, base_url=URL).get_agent_card()
    return A2AAgent(name="specialist", agent_card=card, url=URL)


card = AgentCard(
    name="Front desk",
    description="Asks a specialist.",
    version="1.0.0",
    supported_interfaces=[
        AgentInterface(
            url=os.environ["PUBLIC_URL"], protocol_binding="JSONRPC", protocol_version="1.0"
        )
    ],
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[AgentSkill(id="ask", name="Ask", description="Asks a specialist.", tags=["weather"])],
)
agent = Agent(client=StandIn(), name="front_desk", tools=[asyncio.run(specialist()).as_tool()])
handler = DefaultRequestHandler(A2AExecutor(agent), InMemoryTaskStore(), card)
app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])
uvicorn.run(app, host=os.environ["HOST"], port=int(os.environ["PORT"]))
