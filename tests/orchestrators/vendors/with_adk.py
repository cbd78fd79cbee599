"""RemoteA2aAgent as a sub-agent or as a tool, as ADK documents them. Only the model is ours."""

import os
import sys
from collections.abc import AsyncGenerator
from urllib.parse import urlsplit

import uvicorn
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import Agent
from google.adk.agents.remote_a2a_agent import AGENT_CARD_WELL_KNOWN_PATH, RemoteA2aAgent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.tools.agent_tool import AgentTool
from google.genai.types import ModelContent, Part

AS_TOOL = sys.argv[1] == "tool"


class StandIn(BaseLlm):
    """Always delegates, and reports what its tool gave it."""

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        latest = llm_request.contents[-1].parts[0]
        if latest.function_response:
            part = Part(text=f"The specialist says: {latest.function_response.response['result']}")
        elif AS_TOOL:
            part = Part.from_function_call(name="specialist", args={"request": latest.text})
        else:
            arguments = {"agent_name": "specialist"}
            part = Part.from_function_call(name="transfer_to_agent", args=arguments)
        yield LlmResponse(content=ModelContent([part]))


specialist = RemoteA2aAgent(
    name="specialist",
    description="Knows the weather.",
    agent_card=f"{os.environ['SPECIALIST_URL']}{AGENT_CARD_WELL_KNOWN_PATH}",
)
root_agent = Agent(
    model=StandIn(model="stand-in"),
    name="front_desk",
    description="Asks a specialist.",
    instruction="Delegate every question to the specialist.",
    tools=[AgentTool(specialist)] if AS_TOOL else [],
    sub_agents=[] if AS_TOOL else [specialist],
)
public = urlsplit(os.environ["PUBLIC_URL"])
app = to_a2a(root_agent, host=public.hostname, port=public.port)
uvicorn.run(app, host=os.environ["HOST"], port=int(os.environ["PORT"]))
