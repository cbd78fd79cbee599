"""An Agent Framework server that delegates to another agent through A2AAgent."""

from collections.abc import AsyncIterator, Sequence
from uuid import uuid4

import httpx
from a2a.client import A2ACardResolver
from agent_framework import (
    Agent,
    ChatResponseUpdate,
    Content,
    Message,
)
from agent_framework.observability import configure_otel_providers
from agent_framework_a2a import A2AAgent, A2AExecutor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from stand_in import StandIn
from starlette.types import ASGIApp

from kit.delegating import INSTRUCTION, delegating
from kit.hosting import Site, host
from kit.script import DESCRIPTION, NAME
from kit.sdk_app import serve_executor
from kit.tracing import extract_context, inject_context, require_tracing


class DelegatingModel(StandIn):
    """Calls the tool with the user's text, and then repeats its result."""

    async def _updates(self, messages: Sequence[Message]) -> AsyncIterator[ChatResponseUpdate]:
        latest = messages[-1]
        if results := [each.result for each in latest.contents if each.type == "function_result"]:
            content = Content.from_text(str(results[0]))
        else:
            content = Content.from_function_call(
                uuid4().hex, "end", arguments={"task": latest.text}
            )
        yield ChatResponseUpdate(role="assistant", message_id=uuid4().hex, contents=[content])


async def build(site: Site, end_url: str) -> ASGIApp:
    async with httpx.AsyncClient() as resolving:
        card = await A2ACardResolver(resolving, end_url).get_agent_card()
    if site.options.get("propagate"):
        # remedy: propagate
        http = httpx.AsyncClient(timeout=60, event_hooks={"request": [inject_context]})
        end = A2AAgent(name="end", agent_card=card, http_client=http)
        # end of remedy
    else:
        end = A2AAgent(name="end", agent_card=card)
    if site.options.get("proxy"):
        # remedy: proxy
        executor = A2AExecutor(end, stream=True)  # end is the A2AAgent.
        # end of remedy
    else:
        agent = Agent(
            client=DelegatingModel(),
            name=NAME,
            description=DESCRIPTION,
            instructions=INSTRUCTION,
            tools=[end.as_tool()],
        )
        executor = A2AExecutor(agent)
    app = await serve_executor(executor, site)
    if site.options.get("propagate"):
        app.add_middleware(extract_context)
    return app


configure_otel_providers(exporters=[InMemorySpanExporter()])
require_tracing()
packages = ["agent-framework-a2a", "agent-framework-core", "a2a-sdk"]
host("via-agent-framework", packages, delegating(build))
