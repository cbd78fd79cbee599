"""A remedy: the routes that to_a2a would make, with the sender that it leaves out."""

# remedy: push-sender
import httpx
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
)
from a2a.types import AgentCard
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.agents import BaseAgent
from google.adk.runners import InMemoryRunner
from starlette.applications import Starlette


def with_push(agent: BaseAgent, card: AgentCard, http: httpx.AsyncClient) -> Starlette:
    configs = InMemoryPushNotificationConfigStore()
    handler = DefaultRequestHandler(
        A2aAgentExecutor(runner=InMemoryRunner(agent, app_name=agent.name)),
        InMemoryTaskStore(),
        card,
        push_config_store=configs,
        push_sender=BasePushNotificationSender(http, configs),
    )
    rpc = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True)
    return Starlette(routes=[*create_agent_card_routes(card), *rpc])


# end of remedy
