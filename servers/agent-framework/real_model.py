"""A real model, through Agent Framework's OpenAI client."""

from collections.abc import Awaitable, Callable
from itertools import takewhile
from typing import Any

from agent_framework import ChatContext, ChatResponse, chat_middleware
from agent_framework_openai import OpenAIChatCompletionClient

from kit.endpoint import Endpoint, model_report


def real_model(endpoint: Endpoint) -> OpenAIChatCompletionClient[Any]:
    @chat_middleware
    async def report(context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        """A2AExecutor sends a message's additional properties as its metadata."""
        await call_next()
        if not isinstance(response := context.result, ChatResponse):
            return
        turn = takewhile(lambda message: message.role != "user", reversed(context.messages))
        contents = [each for message in reversed(list(turn)) for each in message.contents]
        calls = [each.name or "" for each in contents if each.type == "function_call"]
        for message in response.messages:
            message.additional_properties |= model_report(response.model or endpoint.model, calls)

    return OpenAIChatCompletionClient(
        endpoint.model, base_url=endpoint.url, api_key=endpoint.key, middleware=[report]
    )
