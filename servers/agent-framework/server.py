"""The scripted agent as an Agent Framework Agent, served by A2AExecutor."""

import base64
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Part
from agent_framework import (
    Agent,
    AgentContext,
    AgentResponse,
    AgentResponseUpdate,
    BaseChatClient,
    ChatResponseUpdate,
    Content,
    FileHistoryProvider,
    Message,
    ResponseStream,
    agent_middleware,
    tool,
)
from agent_framework_a2a import A2AExecutor
from stand_in import StandIn
from starlette.applications import Starlette
from starlette.types import ASGIApp

from kit.endpoint import Endpoint
from kit.hosting import Site, host
from kit.script import DESCRIPTION, INSTRUCTION, NAME, Script
from kit.sdk_app import CAN_VALIDATE_INPUTS, serve_executor

ENDPOINT = Endpoint.from_environment()


class ScriptedModel(StandIn):
    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    async def _updates(self, messages: Sequence[Message]) -> AsyncIterator[ChatResponseUpdate]:
        prompts = [message.text for message in messages if message.role == "user"]
        results = [each.result for each in messages[-1].contents if each.type == "function_result"]
        turn = self._script.turn(prompts, results[0] if results else None)
        # Both of the framework's OpenAI clients give each message of the model an id.
        update = partial(ChatResponseUpdate, role="assistant", message_id=uuid4().hex)
        async for chunk in turn.play():
            yield update(contents=[Content.from_text(chunk)])
        if turn.parts:
            yield update(contents=list(map(to_content, turn.parts)))
        if turn.then == "call":
            call = Content.from_function_call(
                f"call-{turn.argument}", "lookup_code", arguments={"key": turn.argument}
            )
            yield update(contents=[call])


def to_content(part: dict[str, Any]) -> Content:
    if "raw" in part:
        return Content.from_data(base64.b64decode(part["raw"]), part["mediaType"])
    if "url" in part:
        return Content.from_uri(part["url"], media_type=part["mediaType"])
    # No kind of Content becomes a data part. A JSON file is the nearest.
    return Content.from_data(json.dumps(part["data"]).encode(), "application/json")


# remedy: mask-errors
@contextmanager
def fixed_words() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise RuntimeError("The agent failed.") from error


@agent_middleware
async def mask_errors(context: AgentContext, call_next: Callable[[], Awaitable[None]]) -> None:
    with fixed_words():
        await call_next()
    # With stream=True, the agent runs only once its stream is read.
    if isinstance(stream := context.result, ResponseStream):

        async def updates() -> AsyncIterator[AgentResponseUpdate]:
            with fixed_words():
                async for update in stream:
                    yield update
                await stream.get_final_response()

        context.result = ResponseStream(updates(), finalizer=AgentResponse.from_updates)


# end of remedy


# remedy: artifact
# Part is from a2a.types, and TaskUpdater from a2a.server.tasks.
class ArtifactExecutor(A2AExecutor):
    async def handle_events(
        self, item: Message | AgentResponseUpdate, updater: TaskUpdater, *args: Any, **kwargs: Any
    ) -> None:
        if item.role != "assistant" or any(each.type == "function_call" for each in item.contents):
            # What the model says before a tool call stays a progress message.
            await super().handle_events(item, updater, *args, **kwargs)
            return
        parts = [Part(text=item.text)] if item.text else []
        for each in item.contents:
            if each.type == "uri":
                parts.append(Part(url=each.uri, media_type=each.media_type))
            elif each.type == "data" and each.uri:
                raw = base64.b64decode(each.uri.partition(",")[2])
                parts.append(Part(raw=raw, media_type=each.media_type))
        if parts:
            await updater.add_artifact(parts, last_chunk=True)


# end of remedy


def serve_as_in_the_docstring(executor: A2AExecutor, site: Site) -> Starlette:
    card = AgentCard(
        name=NAME,
        description=DESCRIPTION,
        version="1.0.0",
        capabilities=AgentCapabilities(streaming=True),
        default_input_modes=["text"],
        default_output_modes=["text"],
        supported_interfaces=[AgentInterface(url=site.public_url, protocol_binding="JSONRPC")],
        skills=[],
    )
    if site.options.get("complete_card"):
        # remedy: complete-card
        card.supported_interfaces[0].protocol_version = "1.0"
        card.default_input_modes[:] = card.default_output_modes[:] = ["text/plain"]
        card.skills.append(
            AgentSkill(id="answer", name="Answer", description=card.description, tags=["chat"])
        )
        # end of remedy
    if site.options.get("declared_inputs") and CAN_VALIDATE_INPUTS:
        # remedy: declared-inputs
        handler = DefaultRequestHandler(
            executor, InMemoryTaskStore(), card, validate_input_modes=True
        )
        # end of remedy
    else:
        handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


def chat_client(script: Script) -> BaseChatClient[Any]:
    if not ENDPOINT:
        return ScriptedModel(script)
    from real_model import real_model

    return real_model(ENDPOINT)


async def build(site: Site, script: Script) -> ASGIApp:
    agent = Agent(
        client=chat_client(script),
        name=NAME,
        description=DESCRIPTION,
        instructions=INSTRUCTION,
        tools=[tool(script.lookup_code)],
    )
    if site.options.get("history"):
        history_folder = site.resources.enter_context(TemporaryDirectory())
        # remedy: history
        agent.context_providers.append(FileHistoryProvider(history_folder))
        # end of remedy
    if site.options.get("mask_errors"):
        # remedy: mask-errors
        agent.middleware = [mask_errors, *(agent.middleware or [])]
        # end of remedy
    if site.options.get("stream"):
        # remedy: stream
        executor = A2AExecutor(agent, stream=True)
        # end of remedy
    elif site.options.get("artifact"):
        # remedy: artifact
        executor = ArtifactExecutor(agent)
        # end of remedy
    else:
        executor = A2AExecutor(agent)
    if site.options.get("docstring_card"):
        return serve_as_in_the_docstring(executor, site)
    return await serve_executor(executor, site)


host(
    "agent-framework",
    ["agent-framework-a2a", "agent-framework-core", "a2a-sdk"],
    build,
    is_real=bool(ENDPOINT),
)
