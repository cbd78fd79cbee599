# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1", "uvicorn"]
# ///
"""ADK's quick start for exposing an agent, as a new user types it. Only the model is a stand-in."""

import os
import re
from collections.abc import AsyncGenerator

import uvicorn
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import Agent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.genai.types import ModelContent

PORT = int(os.environ["PORT"])


class StandIn(BaseLlm):
    """Needs no key. It greets, or repeats the conversation's code word when asked about one."""

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        said = [
            "".join(part.text or "" for part in content.parts or [])
            for content in llm_request.contents
            if content.role == "user"
        ]
        chunks = ["Hello! I can ", "answer short ", "questions."]
        if said and "code word" in said[-1]:
            words = re.findall(r"code word[^:\n]*: (\w+)", "\n".join(said))
            chunks = ["The code word ", f"is {words[-1]}."] if words else ["I have no code word."]
        if stream:
            for chunk in chunks:
                yield LlmResponse(content=ModelContent(chunk), partial=True)
        yield LlmResponse(content=ModelContent("".join(chunks)))


root_agent = Agent(
    model=StandIn(model="stand-in"),
    name="greeter",
    description="Answers short questions.",
    instruction="Answer in one sentence.",
)
a2a_app = to_a2a(root_agent, port=PORT)

if __name__ == "__main__":
    uvicorn.run(a2a_app, host="127.0.0.1", port=PORT)
