# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""A malformed request gets HTTP 500, and no JSON-RPC error."""

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))


with TestClient(app, raise_server_exceptions=False, headers={"A2A-Version": "1.0"}) as http:
    responses = [
        http.post("/", content="{"),
        http.post("/", json={"jsonrpc": "2.0", "id": 1}),
        http.post("/", json={"jsonrpc": "2.0", "id": 1, "method": "Dance", "params": {}}),
        http.post("/", json={"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {}}),
    ]
print("expected: the errors -32700, -32600, -32601 and -32602")
print(f"got: the HTTP statuses {[each.status_code for each in responses]}")

# Output:
# expected: the errors -32700, -32600, -32601 and -32602
# got: the HTTP statuses [500, 500, 500, 500]
