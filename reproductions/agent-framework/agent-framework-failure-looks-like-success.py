# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""A2AAgent.run returns a failed task as it does a completed one."""

import asyncio

import httpx
from agent_framework_a2a import A2AAgent

TASK = {
    "id": "task-1",
    "contextId": "context-1",
    "status": {
        "state": "TASK_STATE_FAILED",
        "message": {"messageId": "1", "role": "ROLE_AGENT", "parts": [{"text": "Out of quota."}]},
    },
    "artifacts": [{"artifactId": "forecast", "parts": [{"text": "Sunny un"}]}],
}


def server(request: httpx.Request) -> httpx.Response:
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "result": {"task": TASK}})


async def main() -> None:
    async with httpx.AsyncClient(transport=httpx.MockTransport(server)) as http:
        agent = A2AAgent(url="http://127.0.0.1/", http_client=http)
        print("expected: an exception or error content that says 'Out of quota.'")
        try:
            response = await agent.run("Weather?")
        except Exception as error:
            print(f"got: {error!r}")
        else:
            contents = [(c.type, c.text) for each in response.messages for c in each.contents]
            print(f"got: the contents {contents}, and finish_reason {response.finish_reason}")


asyncio.run(main())

# Output:
# expected: an exception or error content that says 'Out of quota.'
# got: the contents [('text', 'Sunny un')], and finish_reason None
