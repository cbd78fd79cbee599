"""A remedy: the routes that to_a2a would make, holding each message to the card's input modes."""

# remedy: declared-inputs
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.utils.agent_card_builder import AgentCardBuilder
from google.adk.agents import BaseAgent
from google.adk.runners import InMemoryRunner
from starlette.applications import Starlette


async def with_declared_inputs(agent: BaseAgent, public_url: str) -> Starlette:
    card = await AgentCardBuilder(agent=agent, rpc_url=public_url).build()
    card.default_input_modes.append("image/png")  # And each other type that the model reads.
    executor = A2aAgentExecutor(runner=InMemoryRunner(agent, app_name=agent.name))
    handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card, validate_input_modes=True)
    rpc = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True)
    return Starlette(routes=[*create_agent_card_routes(card), *rpc])


# end of remedy
