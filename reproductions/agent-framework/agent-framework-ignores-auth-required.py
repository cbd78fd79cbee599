# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""A2AAgent.run drops the request of a task in TASK_STATE_AUTH_REQUIRED."""

import asyncio

import httpx
from agent_framework_a2a import A2AAgent

TASK = {
    "id": "task-1",
    "contextId": "context-1",
    "status": {
        "state": "TASK_STATE_AUTH_REQUIRED",
        "message": {"messageId": "2", "role": "ROLE_AGENT", "parts": [{"text": "Sign in."}]},
    },
}


def server(request: httpx.Request) -> httpx.Response:
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "result": {"task": TASK}})


async def main() -> None:
    async with httpx.AsyncClient(transport=httpx.MockTransport(server)) as http:
        agent = A2AAgent(url="http://127.0.0.1/", http_client=http)
        response = await agent.run("Weather?")
    requests = [each.text for each in response.user_input_requests]
    print("expected: 'Sign in.' in the text or in user_input_requests, as for INPUT_REQUIRED")
    print(f"got: text {response.text!r}, user_input_requests {requests}")


asyncio.run(main())

# Output:
# expected: 'Sign in.' in the text or in user_input_requests, as for INPUT_REQUIRED
# got: text '', user_input_requests []
