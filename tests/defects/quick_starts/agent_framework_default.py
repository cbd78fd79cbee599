"""The docstring's agent with a complete card, behind an A2AExecutor with no options."""

from a2a.types import AgentSkill
from agent_framework.a2a import A2AExecutor
from agent_framework_docstring import agent, card, serve

card.supported_interfaces[0].protocol_version = "1.0"
card.default_input_modes[:] = card.default_output_modes[:] = ["text/plain"]
card.skills.append(AgentSkill(id="cook", name="Cook", description=card.description, tags=["food"]))

if __name__ == "__main__":
    serve(A2AExecutor(agent))
