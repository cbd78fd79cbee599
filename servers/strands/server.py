"""A Strands Agent, served by A2AServer."""

from typing import Any

import agent
import httpx
from a2a.server.tasks import BasePushNotificationSender, InMemoryPushNotificationConfigStore
from a2a.types import AgentCard
from starlette.types import ASGIApp
from strands import Agent
from strands.multiagent.a2a import A2AServer

from kit.hosting import Site, host
from kit.script import Script


# remedy: media-types
class MediaTypeServer(A2AServer):
    """Use it in place of A2AServer, and list the types that your agent takes and gives."""

    @property
    def public_agent_card(self) -> AgentCard:
        card = super().public_agent_card
        card.default_input_modes = ["text/plain", "application/json", "image/png"]
        card.default_output_modes = ["text/plain"]
        return card


# end of remedy


async def build(site: Site, script: Script) -> ASGIApp:
    def create_agent(context_id: str) -> Agent:
        return agent.create_agent(script)

    # A gateway that serves the agent under a prefix removes it.
    settings: dict[str, Any] = {"http_url": site.public_url, "serve_at_root": True}
    if "push" in site.offers:
        http = await site.resources.enter_async_context(httpx.AsyncClient())
        configs = InMemoryPushNotificationConfigStore()
        settings["push_config_store"] = configs
        settings["push_sender"] = BasePushNotificationSender(http, configs)

    if site.options.get("compliant_streaming"):
        # remedy: compliant-streaming
        server = A2AServer(
            agent_factory=create_agent, enable_a2a_compliant_streaming=True, **settings
        )
        # end of remedy
    elif site.options.get("media_types"):
        server = MediaTypeServer(agent_factory=create_agent, **settings)
    else:
        server = A2AServer(agent_factory=create_agent, **settings)

    if "push" in site.offers:
        # A2AServer does not declare this by itself, even when it is given a sender.
        server.capabilities.push_notifications = True
    return server.to_starlette_app()


host("strands", ["strands-agents", "a2a-sdk"], build)
