# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""A2AAgent appends a chunk to its artifact only if no other artifact's chunk came between."""

import asyncio
import json

import httpx
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from agent_framework_a2a import A2AAgent

CARD = AgentCard(
    capabilities=AgentCapabilities(streaming=True),
    supported_interfaces=[
        AgentInterface(url="http://127.0.0.1/", protocol_binding="JSONRPC", protocol_version="1.0")
    ],
)
IDS = {"taskId": "task-1", "contextId": "context-1"}


def chunk(artifact_id: str, text: str, append: bool = False) -> object:
    artifact = {"artifactId": artifact_id, "parts": [{"text": text}]}
    return {"artifactUpdate": {**IDS, "artifact": artifact, "append": append}}


def server(request: httpx.Request) -> httpx.Response:
    events = [
        {
            "task": {
                "id": "task-1",
                "contextId": "context-1",
                "status": {"state": "TASK_STATE_WORKING"},
            }
        },
        chunk("today", "Sun"),
        chunk("tomorrow", "Rai"),
        chunk("today", "ny.", append=True),
        chunk("tomorrow", "ny.", append=True),
        {"statusUpdate": {**IDS, "status": {"state": "TASK_STATE_COMPLETED"}}},
    ]
    frames = (json.dumps({"jsonrpc": "2.0", "id": 1, "result": event}) for event in events)
    body = "".join(f"data: {frame}\n\n" for frame in frames)
    return httpx.Response(200, text=body, headers={"content-type": "text/event-stream"})


async def main() -> None:
    async with httpx.AsyncClient(transport=httpx.MockTransport(server)) as http:
        agent = A2AAgent(agent_card=CARD, http_client=http)
        response = await agent.run("Weather?", stream=True).get_final_response()
    print("expected: ['Sunny.', 'Rainy.']")
    print(f"got: {[message.text for message in response.messages]}")


asyncio.run(main())

# Output:
# expected: ['Sunny.', 'Rainy.']
# got: ['Sun', 'Rai', 'ny.', 'ny.']
