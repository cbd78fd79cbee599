# /// script
# requires-python = ">=3.11"
# dependencies = ["ag2[a2a]==1.2.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""A2AServer sends the answer twice if a streaming model spoke before it called a tool."""

import asyncio

from ag2 import Agent
from ag2.a2a import A2AConfig, A2AServer
from ag2.a2a.testing import make_test_client_factory
from ag2.events import ModelMessageChunk, ToolCallEvent
from ag2.testing import TestConfig


def forecast() -> str:
    """Give the forecast."""
    return "sun"


async def main() -> None:
    first_turn = ModelMessageChunk("Looking it up. "), ToolCallEvent("forecast", arguments="{}")
    second_turn = ModelMessageChunk("Sunny."), "Sunny."
    model = TestConfig(*first_turn, *second_turn)
    server = A2AServer(Agent("weather", config=model, tools=[forecast]))
    config = A2AConfig(  # type: ignore[abstract]
        card_url="http://test", httpx_client_factory=make_test_client_factory(server)
    )
    reply = await Agent("caller", config=config).ask("What is the forecast?")
    print("expected: 'Sunny.' once")
    print(f"got: {reply.body!r}")


asyncio.run(main())

# Output:
# expected: 'Sunny.' once
# got: 'Looking it up. Sunny.Sunny.'
