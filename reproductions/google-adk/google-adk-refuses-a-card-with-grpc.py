# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""RemoteA2aAgent refuses a card that also lists gRPC, on the card's own host and port."""

import asyncio
import json

import httpx
from a2a.client import ClientConfig, ClientFactory
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.runners import InMemoryRunner

CARD = {
    "name": "peer",
    "description": "A peer that is not built on ADK.",
    "version": "1",
    "capabilities": {"streaming": True},
    "supportedInterfaces": [
        {"url": "https://localhost/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
        {"url": "localhost:443", "protocolBinding": "GRPC", "protocolVersion": "1.0"},
    ],
}


def peer(request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=CARD)
    message = {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "Hello"}]}
    envelope = {"jsonrpc": "2.0", "id": json.loads(request.content)["id"]}
    body = f"data: {json.dumps(envelope | {'result': {'message': message}})}\n\n"
    return httpx.Response(200, text=body, headers={"Content-Type": "text/event-stream"})


async def main() -> None:
    http = httpx.AsyncClient(transport=httpx.MockTransport(peer))
    remote = RemoteA2aAgent(
        "remote",
        "https://localhost/.well-known/agent-card.json",
        a2a_client_factory=ClientFactory(ClientConfig(httpx_client=http)),
    )
    [event] = await InMemoryRunner(remote).run_debug("Hi", quiet=True)
    parts = (event.content.parts if event.content else None) or []
    print("expected: Hello")
    error = (event.error_message or "").rpartition("remote: ")[2]
    print(f"got: {error or parts[0].text}")


asyncio.run(main())

# Output:
# expected: Hello
# got: Agent card RPC URL must use https, or http on a loopback host: localhost:443
