# /// script
# requires-python = ">=3.11"
# dependencies = ["strands-agents[a2a]==1.70.0", "a2a-sdk==0.3.26"]
# ///
"""A2AAgent drops a task's artifacts when the completed status has a message."""

import json

import httpx
from a2a.client import ClientConfig
from strands.agent.a2a_agent import A2AAgent

CARD = {
    "name": "weather",
    "description": "Gives the forecast.",
    "url": "http://127.0.0.1/",
    "version": "1",
    "capabilities": {"streaming": True},
    "defaultInputModes": ["text/plain"],
    "defaultOutputModes": ["text/plain"],
    "skills": [],
}
IDS = {"taskId": "t", "contextId": "c"}
REMARK = {"role": "agent", "messageId": "m", "parts": [{"kind": "text", "text": "Done."}]}
EVENTS = [
    {"kind": "task", "id": "t", "contextId": "c", "status": {"state": "working"}},
    IDS
    | {
        "kind": "artifact-update",
        "artifact": {"artifactId": "a", "parts": [{"kind": "text", "text": "Sunny until noon."}]},
        "lastChunk": True,
    },
    IDS
    | {"kind": "status-update", "status": {"state": "completed", "message": REMARK}, "final": True},
]


def remote_agent(request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=CARD)
    request_id = json.loads(request.content)["id"]
    frames = [{"jsonrpc": "2.0", "id": request_id, "result": each} for each in EVENTS]
    body = "".join(f"data: {json.dumps(frame)}\n\n" for frame in frames)
    return httpx.Response(200, text=body, headers={"Content-Type": "text/event-stream"})


http = httpx.AsyncClient(transport=httpx.MockTransport(remote_agent))
agent = A2AAgent("http://127.0.0.1", client_config=ClientConfig(httpx_client=http))
result = agent("The forecast?")
print("expected: content that holds 'Sunny until noon.'")
print(f"got: {result.message['content']}")

# Output:
# expected: content that holds 'Sunny until noon.'
# got: [{'text': 'Done.'}]
