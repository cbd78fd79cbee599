# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""By default, A2AExecutor completes a task with no artifact, and its answer only in history."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, Part, Role, SendMessageRequest, Task
from a2a.types import Message as A2AMessage
from agent_framework import Agent, BaseChatClient, ChatResponse, Message
from agent_framework_a2a import A2AExecutor


class Model(BaseChatClient[Any]):
    def _inner_get_response(
        self, *, messages: Sequence[Message], **kwargs: Any
    ) -> Awaitable[ChatResponse]:
        async def respond() -> ChatResponse:
            return ChatResponse(messages=Message("assistant", ["Sunny."]))

        return respond()


async def main() -> None:
    executor = A2AExecutor(Agent(client=Model()))
    handler = DefaultRequestHandler(executor, InMemoryTaskStore(), AgentCard())
    message = A2AMessage(message_id="1", role=Role.ROLE_USER, parts=[Part(text="Weather?")])
    task = await handler.on_message_send(SendMessageRequest(message=message), ServerCallContext())
    assert isinstance(task, Task)
    artifacts = [part.text for each in task.artifacts for part in each.parts]
    history = [part.text for each in task.history for part in each.parts]
    print("expected: artifacts ['Sunny.']")
    print(f"got: artifacts {artifacts}, history {history}")


logging.disable(logging.WARNING)  # About the empty card and the model without tools.
asyncio.run(main())

# Output:
# expected: artifacts ['Sunny.']
# got: artifacts [], history ['Weather?', 'Sunny.']
