"""The scripted agent as an AG2 Agent, served by A2AServer."""

import base64
import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import httpx
from a2a.server.agent_execution import RequestContext
from a2a.server.events import Event, EventQueue
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    TaskUpdater,
)
from a2a.types import TaskState, TaskStatusUpdateEvent
from ag2 import Agent
from ag2.a2a import A2AServer, build_card
from ag2.a2a.executor import AgentExecutor
from ag2.a2a.transports import TransportName
from ag2.config import ModelConfig
from ag2.context import ConversationContext
from ag2.events import (
    BaseEvent,
    BinaryInput,
    DataInput,
    Input,
    ModelMessage,
    ModelMessageChunk,
    ModelRequest,
    ModelResponse,
    TextInput,
    ToolCallEvent,
    ToolCallsEvent,
    ToolResultsEvent,
    UrlInput,
)
from ag2.middleware import AgentTurn, BaseMiddleware
from starlette.types import ASGIApp

from kit.hosting import Site, host
from kit.script import EXTENDED_SKILL, INSTRUCTION, NAME, Script, describe_part

OPTIONAL_TRANSPORTS: list[TransportName] = ["rest", "grpc"]


@dataclass
class ScriptedModel(ModelConfig):
    """A model's config and its client in one."""

    script: Script
    streaming: bool = False

    @property
    def provider(self) -> NoReturn:
        raise NotImplementedError

    @property
    def model(self) -> str:
        return "scripted"

    def create_files_client(self) -> NoReturn:
        raise NotImplementedError

    def copy(self, /, **overrides: Any) -> Self:
        return replace(self, **overrides)

    def create(self) -> Self:
        return self

    async def __call__(
        self, messages: Sequence[BaseEvent], context: ConversationContext, **options: Any
    ) -> ModelResponse:
        requests = [each.parts for each in messages if isinstance(each, ModelRequest)]
        last = messages[-1]
        result = _text(last.results[0].result.parts) if isinstance(last, ToolResultsEvent) else None
        attachments = [describe_part(part) for each in requests[-1] if (part := _attachment(each))]
        turn = self.script.turn([_text(parts) for parts in requests], result, attachments)
        async for chunk in turn.play():
            if self.streaming:
                await context.send(ModelMessageChunk(chunk))
        message = ModelMessage(turn.text) if turn.text else None
        if message:
            await context.send(message)
        call = ToolCallEvent("lookup_code", arguments=json.dumps({"key": turn.argument}))
        return ModelResponse(
            message, tool_calls=ToolCallsEvent([call] if turn.then == "call" else [])
        )


def _text(inputs: Sequence[Input]) -> str:
    return "".join(each.content for each in inputs if isinstance(each, TextInput))


def _attachment(given: Input) -> dict[str, Any] | None:
    match given:
        case BinaryInput():
            return {"raw": base64.b64encode(given.data).decode(), "mediaType": given.media_type}
        case UrlInput():
            return {"url": given.url}
        case DataInput():
            return {"data": given.data}
        case _:
            return None


# remedy: mask-errors
class MaskErrors(BaseMiddleware):
    async def on_turn(
        self, call_next: AgentTurn, event: BaseEvent, context: ConversationContext
    ) -> ModelResponse:
        try:
            return await call_next(event, context)
        except Exception as error:
            raise RuntimeError("The agent failed.") from error


# end of remedy


# remedy: artifact
class AnswerInArtifact(EventQueue):
    def __init__(self, queue: EventQueue) -> None:
        self._queue = queue

    async def enqueue_event(self, event: Event) -> None:
        if isinstance(event, TaskStatusUpdateEvent):
            message = event.status.message
            if event.status.state == TaskState.TASK_STATE_COMPLETED and message.parts:
                updater = TaskUpdater(self._queue, event.task_id, event.context_id)
                await updater.add_artifact(list(message.parts), last_chunk=True)
                message.ClearField("parts")
                # AG2's client reads the conversation's variables from the metadata.
                if not message.metadata:
                    event.status.ClearField("message")
        await self._queue.enqueue_event(event)


class ArtifactExecutor(AgentExecutor):
    async def execute(self, request_context: RequestContext, event_queue: EventQueue) -> None:
        await super().execute(request_context, AnswerInArtifact(event_queue))


# end of remedy


def create_agent(site: Site, script: Script) -> Agent:
    config = ScriptedModel(script)
    if site.options.get("stream"):
        # remedy: stream
        config = config.copy(streaming=True)
        # end of remedy
    agent = Agent(NAME, INSTRUCTION, config=config, tools=[script.lookup_code])
    if site.options.get("mask_errors"):
        # remedy: mask-errors
        agent.add_middleware(MaskErrors)
        # end of remedy
    return agent


async def build(site: Site, script: Script) -> ASGIApp:
    agent = create_agent(site, script)
    transports: list[TransportName] = ["jsonrpc"]
    transports += [name for name in OPTIONAL_TRANSPORTS if name in site.offers]
    card = build_card(
        agent,
        url=site.public_url,
        transports=transports,
        rest_url=site.public_url.rstrip("/"),
        grpc_url=site.grpc_address,
        push_notifications="push" in site.offers,
    )
    if site.options.get("whole_card"):
        # remedy: whole-card
        card.description = card.description or card.name
        for skill in card.skills:
            if not skill.tags:
                skill.tags.append(skill.id)
        # end of remedy
    settings: dict[str, Any] = {}
    if "extended-card" in site.offers:
        settings["extended_card"] = extended = deepcopy(card)
        extended.skills.add(**EXTENDED_SKILL)
    if "push" in site.offers:
        http = await site.resources.enter_async_context(httpx.AsyncClient())
        store = InMemoryPushNotificationConfigStore()
        settings |= {
            "push_config_store": store,
            "push_sender": BasePushNotificationSender(http, store),
        }
    if site.options.get("artifact"):
        # remedy: artifact
        server = A2AServer(agent, executor=ArtifactExecutor(agent), **settings)
        # end of remedy
    else:
        server = A2AServer(agent, **settings)
    app = server.build_jsonrpc(url=site.public_url, card=card)
    if "rest" in site.offers:
        app.mount("/", server.build_rest(url=site.public_url, card=card))
    if "grpc" in site.offers:
        bind = f"{site.host}:{site.grpc_port}"
        grpc_server = server.build_grpc(bind=bind, grpc_url=site.grpc_address, card=card)
        await grpc_server.start()
        site.resources.push_async_callback(grpc_server.stop, None)
    return app


host("ag2", ["ag2", "a2a-sdk"], build)
