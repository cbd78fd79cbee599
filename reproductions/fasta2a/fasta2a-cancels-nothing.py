# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""CancelTask waits until the task has completed, and then reports success."""

import asyncio
from typing import Any

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

agent = Agent(TestModel(custom_output_text="Sunny."))
app = agent_to_a2a(agent)
message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Forecast?"}]}


def call(method: str, **params: Any) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return http.post("/", json=request).json()


@agent.instructions
async def take_a_while() -> str:
    await asyncio.sleep(2)
    return "Be brief."


with TestClient(app, headers={"A2A-Version": "1.0"}) as http:
    task = call("SendMessage", message=message)["result"]["task"]
    reply = call("CancelTask", id=task["id"])
print("expected: TASK_STATE_CANCELED, or the error -32002")
print(f"got: {reply.get('error') or reply['result']['status']['state']}")

# Output:
# expected: TASK_STATE_CANCELED, or the error -32002
# got: TASK_STATE_COMPLETED
