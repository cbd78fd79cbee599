# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""AgentTool(RemoteA2aAgent) returns only the last chunk of a streamed answer."""

import asyncio
import json
from collections.abc import AsyncGenerator

import httpx
from a2a.client import ClientConfig, ClientFactory
from google.adk.agents import LlmAgent
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools.agent_tool import AgentTool
from google.genai.types import ModelContent, Part

CARD = {
    "name": "peer",
    "description": "A peer that is not built on ADK.",
    "version": "1",
    "capabilities": {"streaming": True},
    "supportedInterfaces": [
        {"url": "http://localhost/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
    ],
}
TASK = {"taskId": "t", "contextId": "c"}


def chunk(text: str, **flags: bool) -> object:
    artifact = {"artifactId": "a", "parts": [{"text": text}]}
    return {"artifactUpdate": {**TASK, "artifact": artifact, **flags}}


STREAM = [
    {"task": {"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_WORKING"}}},
    chunk("Hel"),
    chunk("lo wo", append=True),
    chunk("rld", append=True, lastChunk=True),
    {"statusUpdate": {**TASK, "status": {"state": "TASK_STATE_COMPLETED"}}},
]


def peer(request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=CARD)
    envelope = {"jsonrpc": "2.0", "id": json.loads(request.content)["id"]}
    body = "".join(f"data: {json.dumps(envelope | {'result': each})}\n\n" for each in STREAM)
    return httpx.Response(200, text=body, headers={"Content-Type": "text/event-stream"})


class CallsTheToolOnce(BaseLlm):
    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        call = Part.from_function_call(name="remote", args={"request": "Hi"})
        yield LlmResponse(content=ModelContent("Done." if llm_request.contents[1:] else call))


async def main() -> None:
    http = httpx.AsyncClient(transport=httpx.MockTransport(peer))
    remote = RemoteA2aAgent(
        "remote",
        "http://localhost/.well-known/agent-card.json",
        a2a_client_factory=ClientFactory(ClientConfig(httpx_client=http)),
    )
    parent = LlmAgent(name="parent", model=CallsTheToolOnce(model="m"), tools=[AgentTool(remote)])
    events = await InMemoryRunner(parent).run_debug("Hi", quiet=True)
    [result] = [each.response for event in events for each in event.get_function_responses()]
    print("expected: {'result': 'Hello world'}")
    print(f"got: {result}")


asyncio.run(main())

# Output:
# expected: {'result': 'Hello world'}
# got: {'result': 'rld'}
