# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""A2AAgent returns a fragment as the response when a stream closes before the task ends."""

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
        chunk("forecast", "Sunny un"),
        # A proxy ends the response here.
    ]
    frames = (json.dumps({"jsonrpc": "2.0", "id": 1, "result": event}) for event in events)
    body = "".join(f"data: {frame}\n\n" for frame in frames)
    return httpx.Response(200, text=body, headers={"content-type": "text/event-stream"})


async def main() -> None:
    async with httpx.AsyncClient(transport=httpx.MockTransport(server)) as http:
        agent = A2AAgent(agent_card=CARD, http_client=http)
        print("expected: an exception, a continuation token, or a wait for the task to complete")
        try:
            response = await agent.run("Weather?", stream=True).get_final_response()
        except Exception as error:
            print(f"got: {error!r}")
        else:
            print(f"got: text {response.text!r}, continuation_token {response.continuation_token}")


asyncio.run(main())

# Output:
# expected: an exception, a continuation token, or a wait for the task to complete
# got: text 'Sunny un', continuation_token None
