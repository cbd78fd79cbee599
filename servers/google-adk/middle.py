"""An LlmAgent, served by to_a2a, that delegates to another agent through RemoteA2aAgent."""

from collections.abc import AsyncGenerator
from urllib.parse import urlsplit

import httpx
from a2a.client import ClientConfig, ClientFactory
from google.adk.a2a import converters
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.agents.remote_a2a_agent import AGENT_CARD_WELL_KNOWN_PATH, RemoteA2aAgent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.telemetry.setup import OTelHooks, maybe_set_otel_providers
from google.adk.tools.agent_tool import AgentTool
from google.genai.types import ModelContent, Part
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from starlette.types import ASGIApp

from kit.delegating import INSTRUCTION, delegating
from kit.hosting import Site, host
from kit.script import DESCRIPTION, NAME
from kit.tracing import extract_context, inject_context, require_tracing


class DelegatingModel(BaseLlm):
    """Transfers to the sub-agent. Or it calls the tool, and then repeats its result."""

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        latest = (llm_request.contents[-1].parts or [])[0]
        if response := latest.function_response:
            reply = Part(text="".join(map(str, (response.response or {}).values())))
        elif "end" in llm_request.tools_dict:
            reply = Part.from_function_call(name="end", args={"request": latest.text})
        else:
            reply = Part.from_function_call(name="transfer_to_agent", args={"agent_name": "end"})
        yield LlmResponse(content=ModelContent([reply]))


def remote_agent(site: Site, card_url: str) -> RemoteA2aAgent:
    if site.options.get("propagate"):
        # remedy: propagate
        http = httpx.AsyncClient(timeout=600, event_hooks={"request": [inject_context]})
        factory = ClientFactory(ClientConfig(httpx_client=http))
        end = RemoteA2aAgent("end", card_url, a2a_client_factory=factory)
        # end of remedy
    elif site.options.get("blocking"):
        # remedy: blocking
        config = ClientConfig(httpx_client=httpx.AsyncClient(timeout=600), streaming=False)
        end = RemoteA2aAgent("end", card_url, a2a_client_factory=ClientFactory(config))
        # end of remedy
    else:
        end = RemoteA2aAgent("end", card_url, description=DESCRIPTION)
    return end


async def build(site: Site, end_url: str) -> ASGIApp:
    card_url = end_url.rstrip("/") + AGENT_CARD_WELL_KNOWN_PATH
    end, executor_factory = remote_agent(site, card_url), None
    # Older releases have no policy, and admit every URL.
    if site.options.get("admit_urls") and hasattr(converters, "FileUriPolicy"):
        from file_urls import admitting_files
        from google.adk.a2a.agent.config import A2aRemoteAgentConfig

        # remedy: admit-urls
        policy = converters.FileUriPolicy.allow_prefixes("https://files.example/")
        end = RemoteA2aAgent("end", card_url, config=A2aRemoteAgentConfig(file_uri_policy=policy))
        # end of remedy
        executor_factory = admitting_files
    model = DelegatingModel(model="scripted")
    if site.options.get("agent_tool"):
        agent = LlmAgent(name=NAME, model=model, instruction=INSTRUCTION, tools=[AgentTool(end)])
    else:
        # remedy: sub-agent
        agent = LlmAgent(name=NAME, model=model, instruction=INSTRUCTION, sub_agents=[end])
        # end of remedy
    url = urlsplit(site.public_url)
    assert url.hostname and url.port
    app = to_a2a(agent, host=url.hostname, port=url.port, agent_executor_factory=executor_factory)
    if site.options.get("propagate"):
        app.add_middleware(extract_context)
    return app


maybe_set_otel_providers([OTelHooks(span_processors=[SimpleSpanProcessor(InMemorySpanExporter())])])
require_tracing()
host("via-google-adk", ["google-adk", "a2a-sdk"], delegating(build))
