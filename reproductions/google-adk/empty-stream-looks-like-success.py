# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""RemoteA2aAgent reports no error for a stream that closes before its first event."""

import asyncio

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
        {"url": "http://localhost/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
    ],
}


def peer(request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=CARD)
    return httpx.Response(200, headers={"Content-Type": "text/event-stream"})


async def main() -> None:
    http = httpx.AsyncClient(transport=httpx.MockTransport(peer))
    remote = RemoteA2aAgent(
        "remote",
        "http://localhost/.well-known/agent-card.json",
        a2a_client_factory=ClientFactory(ClientConfig(httpx_client=http)),
    )
    events = await InMemoryRunner(remote).run_debug("Hi", quiet=True)
    print("expected: events with the error codes ['A2A_CLIENT_ERROR']")
    print(f"got: events with the error codes {[event.error_code for event in events]}")


asyncio.run(main())

# Output:
# expected: events with the error codes ['A2A_CLIENT_ERROR']
# got: events with the error codes []
