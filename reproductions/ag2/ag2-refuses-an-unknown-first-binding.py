# /// script
# requires-python = ">=3.11"
# dependencies = ["ag2[a2a]==1.2.1", "a2a-sdk==1.4.1"]
# ///
"""A2AConfig refuses a card whose first binding is unknown, although its second is JSON-RPC."""

import asyncio
import json

import httpx
from ag2 import Agent
from ag2.a2a import A2AConfig
from ag2.a2a.errors import A2AInvalidCardError

URL = "http://127.0.0.1/"
CARD = {
    "name": "weather",
    "capabilities": {"streaming": True},
    "supportedInterfaces": [
        {"url": f"{URL}ws", "protocolBinding": "urn:example:websocket", "protocolVersion": "1.0"},
        {"url": f"{URL}rpc", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
    ],
}
EVENTS: list[object] = [
    {"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "Sunny."}]}}
]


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
    print("expected: 'Sunny.'")
    try:
        reply = await Agent("caller", config=config).ask("What is the forecast?")
        print(f"got: {reply.body!r}")
    except A2AInvalidCardError as error:
        print(f"got: {error}")


asyncio.run(main())

# Output:
# expected: 'Sunny.'
# got: AgentCard at 'http://127.0.0.1/' declares unsupported binding 'urn:example:websocket'
