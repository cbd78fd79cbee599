# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""GetTask with a historyLength of 0 returns the whole history."""

from typing import Any

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))
message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Forecast?"}]}


def call(method: str, **params: Any) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return http.post("/", json=request).json()


with TestClient(app, headers={"A2A-Version": "1.0"}) as http:
    task = call("SendMessage", message=message)["result"]["task"]
    while task["status"]["state"] != "TASK_STATE_COMPLETED":
        task = call("GetTask", id=task["id"])["result"]
    task = call("GetTask", id=task["id"], historyLength=0)["result"]
print("expected: 0 messages")
print(f"got: {len(task.get('history', []))} messages")

# Output:
# expected: 0 messages
# got: 2 messages
