# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""agent_to_a2a declares application/json as its only input, and fails on a data part."""

from typing import Any

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))
part = {"data": {"city": "Oslo"}, "mediaType": "application/json"}
message = {"messageId": "m", "role": "ROLE_USER", "parts": [part]}


def call(method: str, **params: Any) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return http.post("/", json=request).json()


with TestClient(app, headers={"A2A-Version": "1.0"}) as http:
    modes = http.get("/.well-known/agent-card.json").json()["defaultInputModes"]
    task = call("SendMessage", message=message)["result"]["task"]
    while task["status"]["state"] in ("TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"):
        task = call("GetTask", id=task["id"])["result"]
print(f"expected: TASK_STATE_COMPLETED, since the card declares {modes}")
print(f"got: {task['status']['state']}")

# Output:
# expected: TASK_STATE_COMPLETED, since the card declares ['application/json']
# got: TASK_STATE_FAILED
