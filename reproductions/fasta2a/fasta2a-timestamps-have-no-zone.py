# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""A task's timestamp has no time zone, so a2a-sdk and a2a-go cannot parse any task."""

import re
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
shape = re.sub(r"\d", "0", task["status"]["timestamp"])
print("expected: a timestamp like 0000-00-00T00:00:00.000Z")
print(f"got: one like {shape}")

# Output:
# expected: a timestamp like 0000-00-00T00:00:00.000Z
# got: one like 0000-00-00T00:00:00.000000
