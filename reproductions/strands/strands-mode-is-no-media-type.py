# /// script
# requires-python = ">=3.11"
# dependencies = ["strands-agents[a2a]==1.70.0", "a2a-sdk==0.3.26"]
# ///
"""A2AServer's card gives "text", which is no media type, as its input and output mode."""

from unittest.mock import MagicMock

from strands import Agent
from strands.multiagent.a2a import A2AServer


def create_agent(context_id: str) -> Agent:
    # The model is never called.
    return Agent(name="weather", description="Gives the forecast.", model=MagicMock(stateful=False))


card = A2AServer(agent_factory=create_agent).public_agent_card
print("expected: media types, such as ['text/plain'] and ['text/plain']")
print(f"got: {card.default_input_modes} and {card.default_output_modes}")

# Output:
# expected: media types, such as ['text/plain'] and ['text/plain']
# got: ['text'] and ['text']
