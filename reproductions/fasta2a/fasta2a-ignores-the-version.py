# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""A request with an unsupported A2A-Version is served."""

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))
message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Forecast?"}]}


with TestClient(app, headers={"A2A-Version": "1.0"}) as http:
    request = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    reply = http.post("/", json=request, headers={"A2A-Version": "99.0"}).json()
print("expected: the error -32009")
print(f"got: {reply.get('error') or 'a task'}")

# Output:
# expected: the error -32009
# got: a task
