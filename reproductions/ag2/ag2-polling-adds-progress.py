# /// script
# requires-python = ">=3.11"
# dependencies = ["ag2[a2a]==1.2.1", "a2a-sdk==1.4.1"]
# ///
"""With streaming=False, A2AConfig adds a working task's progress message to the reply."""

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
TASK = {"id": "t", "contextId": "c"}
SUBMITTED = {**TASK, "status": {"state": "TASK_STATE_SUBMITTED"}}
PROGRESS = {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "Looking it up."}]}
POLLS: list[object] = [
    {**TASK, "status": {"state": "TASK_STATE_WORKING", "message": PROGRESS}},
    {
        **TASK,
        "status": {"state": "TASK_STATE_COMPLETED"},
        "artifacts": [{"artifactId": "a", "parts": [{"text": "Sunny."}]}],
    },
]


def serve(request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=CARD)
    call = json.loads(request.content)
    result = POLLS.pop(0) if call["method"] == "GetTask" else {"task": SUBMITTED}
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": call["id"], "result": result})


async def main() -> None:
    config = A2AConfig(  # type: ignore[abstract]
        card_url=URL,
        streaming=False,
        httpx_client_factory=lambda: httpx.AsyncClient(transport=httpx.MockTransport(serve)),
    )
    reply = await Agent("caller", config=config).ask("What is the forecast?")
    print("expected: 'Sunny.'")
    print(f"got: {reply.body!r}")


asyncio.run(main())

# Output:
# expected: 'Sunny.'
# got: 'Looking it up.Sunny.'
