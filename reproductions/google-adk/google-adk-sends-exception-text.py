# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""to_a2a masks an exception's text in the failed status, but sends it in the task's history."""

from collections.abc import AsyncGenerator

from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from starlette.testclient import TestClient


class Failing(BaseLlm):
    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        raise FileNotFoundError("/srv/private/key.json")
        yield


message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Hi"}]}
request = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
with TestClient(to_a2a(LlmAgent(name="agent", model=Failing(model="m")))) as client:
    task = client.post("/", json=request, headers={"A2A-Version": "1.0"}).json()["result"]["task"]

print("expected: the exception's text in []")
print(f"got: the exception's text in {[key for key in task if '/srv/private' in str(task[key])]}")

# Output:
# expected: the exception's text in []
# got: the exception's text in ['history']
