# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""RemoteA2aAgent's final response holds only the last chunk of a streamed artifact."""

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


async def main() -> None:
    http = httpx.AsyncClient(transport=httpx.MockTransport(peer))
    remote = RemoteA2aAgent(
        "remote",
        "http://localhost/.well-known/agent-card.json",
        a2a_client_factory=ClientFactory(ClientConfig(httpx_client=http)),
    )
    events = await InMemoryRunner(remote).run_debug("Hi", quiet=True)
    final = [event.content for event in events if event.is_final_response() and event.content]
    text = "".join(part.text or "" for content in final for part in content.parts or [])
    print("expected: the final response 'Hello world'")
    print(f"got: the final response {text!r}")


asyncio.run(main())

# Output:
# expected: the final response 'Hello world'
# got: the final response 'rld'
