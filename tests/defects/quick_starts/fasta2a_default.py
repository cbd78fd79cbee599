# /// script
# requires-python = ">=3.11"
# dependencies = ["fasta2a[pydantic-ai]==2.1.1", "pydantic-ai-slim==2.85.0", "uvicorn"]
# ///
"""fasta2a's README for Pydantic AI, as a new user types it, with its URL and a stand-in model."""

import os
import re
from collections.abc import AsyncIterator

import uvicorn
from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent, ModelMessage, UserPromptPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

PORT = int(os.environ["PORT"])


async def stand_in(messages: list[ModelMessage], info: AgentInfo) -> AsyncIterator[str]:
    """Needs no key. It greets, or repeats the conversation's code word when asked about one."""
    parts = (part for message in messages for part in message.parts)
    said = [str(part.content) for part in parts if isinstance(part, UserPromptPart)]
    chunks = ["Hello! I can ", "answer short ", "questions."]
    if said and "code word" in said[-1]:
        words = re.findall(r"code word[^:\n]*: (\w+)", "\n".join(said))
        chunks = ["The code word ", f"is {words[-1]}."] if words else ["I have no code word."]
    for chunk in chunks:
        yield chunk


agent = Agent(FunctionModel(stream_function=stand_in))
app = agent_to_a2a(agent, url=f"http://127.0.0.1:{PORT}")

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=PORT)
