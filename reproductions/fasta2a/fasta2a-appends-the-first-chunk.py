# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0"]
# ///
"""The first chunk of a streamed artifact has append set."""

import json

from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
from starlette.testclient import TestClient

app = agent_to_a2a(Agent(TestModel(custom_output_text="Sunny.")))
message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Forecast?"}]}


with TestClient(app, headers={"A2A-Version": "1.0"}) as http:
    request = {"jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage"}
    stream = http.post("/", json=request | {"params": {"message": message}}).text
events = [json.loads(line[6:])["result"] for line in stream.splitlines() if line]
first = next(event["artifactUpdate"] for event in events if "artifactUpdate" in event)
print("expected: append=False on the artifact's first event")
print(f"got: append={first['append']}")

# Output:
# expected: append=False on the artifact's first event
# got: append=True
