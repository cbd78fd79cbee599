"""The scripted agent as an LlmAgent, served by ADK's to_a2a."""

from collections.abc import Callable
from urllib.parse import urlsplit

import httpx
from a2a.server.tasks import InMemoryPushNotificationConfigStore
from a2a.types import AgentCard
from declared_inputs import with_declared_inputs
from google.adk.a2a import converters
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.utils.agent_card_builder import AgentCardBuilder
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.models import LlmRequest, LlmResponse
from google.adk.runners import InMemoryRunner, Runner
from google.adk.tools import LongRunningFunctionTool
from google.protobuf.json_format import ParseDict
from mask_events import masking_errors
from model import ScriptedModel
from push_sender import with_push
from starlette.types import ASGIApp

from kit.endpoint import Endpoint, model_report
from kit.hosting import Site, host
from kit.script import DESCRIPTION, INSTRUCTION, NAME, Script
from kit.sdk_app import CAN_VALIDATE_INPUTS, serve_executor

ENDPOINT = Endpoint.from_environment()


def ask_user(question: str) -> None:
    """Put a question to the user, whose reply comes later."""


def report(callback_context: CallbackContext, llm_response: LlmResponse) -> None:
    """ADK's executor sends an event's custom metadata as adk_custom_metadata."""
    calls = [
        call.name or ""
        for event in callback_context.session.events
        if event.invocation_id == callback_context.invocation_id
        for call in event.get_function_calls()
    ]
    model = (llm_response.model_version or ENDPOINT.model) if ENDPOINT else None
    llm_response.custom_metadata = model_report(model, calls)


# remedy: mask-errors
def mask_error(
    callback_context: CallbackContext, llm_request: LlmRequest, error: Exception
) -> LlmResponse:
    """Pass it as LlmAgent(..., on_model_error_callback=mask_error)."""
    return LlmResponse(error_code="MODEL_ERROR", error_message="The model failed.")


# end of remedy


def executor_factory(site: Site) -> Callable[[Runner], A2aAgentExecutor] | None:
    # Older releases have no policy, and admit every URL.
    if site.options.get("file_urls") and hasattr(converters, "FileUriPolicy"):
        from file_urls import admitting_files

        return admitting_files
    return masking_errors if site.options.get("mask_events") else None


async def build(site: Site, script: Script) -> ASGIApp:
    agent = LlmAgent(
        name=NAME,
        description=DESCRIPTION,
        instruction=INSTRUCTION,
        model=ScriptedModel(model="scripted", script=script),
        tools=[script.lookup_code, LongRunningFunctionTool(ask_user)],
        after_model_callback=report,
        on_model_error_callback=mask_error if site.options.get("mask_errors") else None,
    )
    if ENDPOINT:
        from real_model import real_model

        # Each stack gives a real model the same one tool.
        agent.model, agent.tools = real_model(ENDPOINT), [script.lookup_code]
    if site.options.get("sdk_routes"):
        return await serve_executor(
            A2aAgentExecutor(runner=InMemoryRunner(agent, app_name=NAME)), site
        )
    if site.options.get("declared_inputs") and CAN_VALIDATE_INPUTS:
        return await with_declared_inputs(agent, site.public_url)
    if "push" in site.offers:
        card = ParseDict(site.card(), AgentCard())
        if site.options.get("push_sender"):
            http = await site.resources.enter_async_context(httpx.AsyncClient())
            return with_push(agent, card, http)
        configs = InMemoryPushNotificationConfigStore()
        return to_a2a(agent, agent_card=card, push_config_store=configs)
    url = urlsplit(site.public_url)
    if url.path == "/" and url.hostname and url.port and "versions" not in site.options:
        hostname, port, protocol = url.hostname, url.port, url.scheme
        if site.options.get("default_host"):
            return to_a2a(agent, port=port)
        if factory := executor_factory(site):
            return to_a2a(
                agent, host=hostname, port=port, protocol=protocol, agent_executor_factory=factory
            )
        # remedy: host
        # These bind nothing. They go into the card: "127.0.0.1", 8001 and "http", say.
        return to_a2a(agent, host=hostname, port=port, protocol=protocol)
        # end of remedy
    # Host and port can express neither a prefix that a gateway removes, nor another version.
    card = await AgentCardBuilder(agent=agent, rpc_url=site.public_url).build()
    card.ClearField("supported_interfaces")
    ParseDict({"supportedInterfaces": site.card()["supportedInterfaces"]}, card)
    return to_a2a(agent, agent_card=card)


host("google-adk", ["google-adk", "a2a-sdk"], build, is_real=bool(ENDPOINT))
