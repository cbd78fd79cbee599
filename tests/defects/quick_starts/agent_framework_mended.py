"""The docstring's server, with the remedies that a2a-interop shows for it."""

from tempfile import TemporaryDirectory

from a2a.types import AgentSkill
from agent_framework import FileHistoryProvider
from agent_framework.a2a import A2AExecutor
from agent_framework_docstring import agent, card, serve

# agent-framework-docstring-card-is-incomplete
card.supported_interfaces[0].protocol_version = "1.0"
card.default_input_modes[:] = card.default_output_modes[:] = ["text/plain"]
card.skills.append(
    AgentSkill(id="answer", name="Answer", description=card.description, tags=["chat"])
)

with TemporaryDirectory() as history_folder:
    # agent-framework-forgets-earlier-turns
    agent.context_providers.append(FileHistoryProvider(history_folder))
    serve(A2AExecutor(agent, stream=True))
