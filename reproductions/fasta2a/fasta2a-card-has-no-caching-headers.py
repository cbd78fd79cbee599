# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""The card is served with neither Cache-Control nor an ETag."""

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))


with TestClient(app, headers={"A2A-Version": "1.0"}) as http:
    headers = http.get("/.well-known/agent-card.json").headers
print("expected: the headers cache-control and etag")
print(f"got: {sorted(headers)}")

# Output:
# expected: the headers cache-control and etag
# got: ['content-length', 'content-type']
