"""Calls an agent with Strands' A2AAgent, and reports its AgentResult."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc
from a2a.client import ClientConfig, ClientFactory
from a2a.types import Message, TaskArtifactUpdateEvent
from a2a.utils import get_text_parts
from strands.agent import AgentResult
from strands.agent.a2a_agent import _DEFAULT_TIMEOUT, A2AAgent
from strands.types.a2a import A2AResponse
from strands.types.agent import AgentInput

from kit.driving import Call, Json, Seen, Send, call_handler, drive, text_of

UNSUCCESSFUL = ("failed", "rejected", "canceled")


def shown_text(event: A2AResponse) -> list[str]:
    if isinstance(event, Message):
        return get_text_parts(event.parts)
    _, update = event
    return (
        get_text_parts(update.artifact.parts) if isinstance(update, TaskArtifactUpdateEvent) else []
    )


def require_an_end(result: AgentResult) -> None:
    # remedy: check-state
    if result.state.get("a2a_task_state") in ("submitted", "working"):
        raise ConnectionError("the stream ended before the task did")
    # end of remedy


def report(result: AgentResult, call: Call, seen: Seen) -> None:
    if call.options.get("check_state"):
        require_an_end(result)
    text = "".join(block.get("text", "") for block in result.message["content"])
    if (state := result.state.get("a2a_task_state")) in UNSUCCESSFUL:
        seen.flagged(state, text)
    else:
        seen.answer(text, waiting=result.stop_reason == "interrupt")


# remedy: artifacts-first
class ArtifactsFirstAgent(A2AAgent):
    """Use it in place of A2AAgent."""

    async def stream_async(self, prompt: AgentInput = None, **kwargs: Any) -> AsyncIterator[Any]:
        texts: list[str] = []
        async for event in super().stream_async(prompt, **kwargs):
            if isinstance(event.get("event"), tuple):
                task = event["event"][0]
                artifacts = task.artifacts if task.status.state == "completed" else None
                texts = [text for each in artifacts or [] for text in get_text_parts(each.parts)]
            elif "result" in event and texts:
                event["result"].message["content"] = [{"text": "".join(texts)}]
            yield event


# end of remedy


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    url = call.url
    async with call.http_client(sdk_timeout=_DEFAULT_TIMEOUT) as http:
        config = ClientConfig(
            httpx_client=http,
            streaming=call.streaming,
            supported_transports=[call.binding],
            grpc_channel_factory=grpc.aio.insecure_channel,
            extensions=call.extensions,
        )
        if call.options.get("factory"):
            # remedy: factory
            agent = A2AAgent(url, a2a_client_factory=ClientFactory(config))
            # end of remedy
        elif call.options.get("artifacts_first"):
            agent = ArtifactsFirstAgent(url, client_config=config)
        else:
            agent = A2AAgent(url, client_config=config)

        async def send(content: Json, seen: Seen) -> None:
            prompt = text_of(content)
            if not call.streaming:
                report(await agent.invoke_async(prompt), call, seen)
                return
            async for event in agent.stream_async(prompt):
                if "result" in event:
                    report(event["result"], call, seen)
                else:
                    for text in shown_text(event["event"]):
                        seen.chunk(text)

        yield send


drive("strands", ["strands-agents", "a2a-sdk"], {"call": call_handler(connect)})
