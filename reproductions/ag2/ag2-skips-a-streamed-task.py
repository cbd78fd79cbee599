# /// script
# requires-python = ">=3.11"
# dependencies = ["ag2[a2a]==1.2.1", "a2a-sdk==1.4.1"]
# ///
"""A2AConfig gives an empty reply when a stream's only event is the completed task."""

import asyncio
import json

import httpx
from ag2 import Agent
from ag2.a2a import A2AConfig

URL = "http://127.0.0.1/"
CARD = {
    "name": "weather",
    "capabilities": {"streaming": True},
    "supportedInterfaces": [{"url": URL, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
}
TASK = {
    "id": "t",
    "contextId": "c",
    "status": {"state": "TASK_STATE_COMPLETED"},
    "artifacts": [{"artifactId": "a", "parts": [{"text": "Sunny."}]}],
}
EVENTS: list[object] = [{"task": TASK}]


def serve(request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=CARD)
    envelope = {"jsonrpc": "2.0", "id": json.loads(request.content)["id"]}
    body = "".join(f"data: {json.dumps(envelope | {'result': each})}\n\n" for each in EVENTS)
    return httpx.Response(200, text=body, headers={"content-type": "text/event-stream"})


async def main() -> None:
    config = A2AConfig(  # type: ignore[abstract]
        card_url=URL,
        httpx_client_factory=lambda: httpx.AsyncClient(transport=httpx.MockTransport(serve)),
    )
    reply = await Agent("caller", config=config).ask("What is the forecast?")
    print("expected: 'Sunny.'")
    print(f"got: {reply.body!r}")


asyncio.run(main())

# Output:
# expected: 'Sunny.'
# got: None
