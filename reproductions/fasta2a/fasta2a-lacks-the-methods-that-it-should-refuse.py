# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""The 1.0 methods for push notifications and the extended card get HTTP 500."""

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))
request = {"jsonrpc": "2.0", "id": 1}


with TestClient(app, raise_server_exceptions=False, headers={"A2A-Version": "1.0"}) as http:
    push = http.post(
        "/", json=request | {"method": "ListTaskPushNotificationConfigs", "params": {"taskId": "t"}}
    )
    card = http.post("/", json=request | {"method": "GetExtendedAgentCard", "params": {}})
print("expected: the errors -32003 and -32004")
print(f"got: {push.text!r} and {card.text!r}")

# Output:
# expected: the errors -32003 and -32004
# got: 'Internal Server Error' and 'Internal Server Error'
