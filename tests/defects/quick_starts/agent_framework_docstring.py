"""An Agent Framework server, set up as A2AExecutor's docstring shows. Only the model is ours."""

import os
import re
from collections.abc import AsyncIterator, Awaitable, Sequence
from typing import Any
from uuid import uuid4

import uvicorn
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from agent_framework import (
    BaseChatClient,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    Message,
    ResponseStream,
)
from agent_framework.a2a import A2AExecutor
from starlette.applications import Starlette

PORT = int(os.environ["PORT"])


class StandIn(BaseChatClient[Any]):
    """Needs no key. Like a real model, it knows only the turns that it is shown."""

    def _inner_get_response(
        self, *, messages: Sequence[Message], stream: bool, **kwargs: Any
    ) -> Awaitable[ChatResponse] | ResponseStream[ChatResponseUpdate, ChatResponse]:
        prompts = [message.text for message in messages if message.role == "user"]
        updates = self._build_response_stream(in_chunks(reply_to(prompts)))
        return updates if stream else updates.get_final_response()


def reply_to(prompts: list[str]) -> str:
    if "code word" not in prompts[-1].lower():
        return "Soup is a good thing to cook today."
    words = re.findall(r"code word[^:\n]*: (\w+)", "\n".join(prompts))
    return f"The code word is {words[-1]}." if words else "I do not know of a code word."


async def in_chunks(text: str) -> AsyncIterator[ChatResponseUpdate]:
    message_id = uuid4().hex
    for chunk in re.findall(r".{1,12}", text):
        contents = [Content.from_text(chunk)]
        yield ChatResponseUpdate(role="assistant", contents=contents, message_id=message_id)


card = AgentCard(
    name="Kitchen Agent",
    description="Suggests what to cook.",
    version="1.0.0",
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text"],
    default_output_modes=["text"],
    supported_interfaces=[
        AgentInterface(url=f"http://127.0.0.1:{PORT}/", protocol_binding="JSONRPC")
    ],
    skills=[],
)
agent = StandIn().as_agent(name=card.name, instructions=card.description)


def serve(executor: A2AExecutor) -> None:
    handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card)
    app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])
    uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning")


if __name__ == "__main__":
    serve(A2AExecutor(agent, stream=True))
