# /// script
# requires-python = ">=3.11"
# dependencies = ["ag2[a2a]==1.2.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""A2AServer returns no artifact unless the model streams."""

import asyncio

from ag2 import Agent
from ag2.a2a import A2AServer
from ag2.a2a.testing import make_test_client_factory
from ag2.testing import TestConfig


async def main() -> None:
    server = A2AServer(Agent("weather", config=TestConfig("Sunny.")))
    message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "What is the forecast?"}]}
    call = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    async with make_test_client_factory(server)() as http:
        response = await http.post("/", json=call, headers={"A2A-Version": "1.0"})
    task = response.json()["result"]["task"]
    in_status = task["status"].get("message", {}).get("parts")
    print("expected: an artifact with the text 'Sunny.'")
    print(f"got: the artifacts {task.get('artifacts', [])}, and {in_status} in the status")


asyncio.run(main())

# Output:
# expected: an artifact with the text 'Sunny.'
# got: the artifacts [], and [{'text': 'Sunny.'}] in the status
