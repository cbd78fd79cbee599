# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""A2AAgent returns the caller's own prompt when a task's answer is in its final status."""

import asyncio

import httpx
from agent_framework_a2a import A2AAgent

TASK = {
    "id": "task-1",
    "contextId": "context-1",
    "status": {
        "state": "TASK_STATE_COMPLETED",
        "message": {"messageId": "2", "role": "ROLE_AGENT", "parts": [{"text": "Sunny."}]},
    },
    "history": [{"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "Weather?"}]}],
}


def server(request: httpx.Request) -> httpx.Response:
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "result": {"task": TASK}})


async def main() -> None:
    async with httpx.AsyncClient(transport=httpx.MockTransport(server)) as http:
        agent = A2AAgent(url="http://127.0.0.1/", http_client=http)
        response = await agent.run("Weather?")
    print("expected: 'Sunny.'")
    print(f"got: {response.text!r}")


asyncio.run(main())

# Output:
# expected: 'Sunny.'
# got: 'Weather?'
