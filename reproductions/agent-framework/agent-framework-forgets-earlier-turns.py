# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""A2AExecutor does not give the model the earlier turns of a context."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, Part, Role, SendMessageRequest
from a2a.types import Message as A2AMessage
from agent_framework import Agent, BaseChatClient, ChatResponse, Message
from agent_framework_a2a import A2AExecutor

shown: list[str] = []


class Model(BaseChatClient[Any]):
    def _inner_get_response(
        self, *, messages: Sequence[Message], **kwargs: Any
    ) -> Awaitable[ChatResponse]:
        async def respond() -> ChatResponse:
            shown[:] = [each.text for each in messages if each.role == "user"]
            return ChatResponse(messages=Message("assistant", ["OK."]))

        return respond()


async def main() -> None:
    executor = A2AExecutor(Agent(client=Model()))
    handler = DefaultRequestHandler(executor, InMemoryTaskStore(), AgentCard())
    context_id = ""
    for text in ("I am Ada.", "Who am I?"):
        message = A2AMessage(
            message_id=text, context_id=context_id, role=Role.ROLE_USER, parts=[Part(text=text)]
        )
        request = SendMessageRequest(message=message)
        task = await handler.on_message_send(request, ServerCallContext())
        context_id = task.context_id
    print("expected: the model is shown ['I am Ada.', 'Who am I?']")
    print(f"got: the model is shown {shown}")


logging.disable(logging.WARNING)  # About the empty card and the model without tools.
asyncio.run(main())

# Output:
# expected: the model is shown ['I am Ada.', 'Who am I?']
# got: the model is shown ['Who am I?']
