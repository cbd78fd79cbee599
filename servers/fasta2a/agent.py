"""The scripted agent as a Pydantic AI Agent."""

import json
from collections.abc import AsyncIterator, Sequence
from typing import TypeGuard

from pydantic_ai import (
    Agent,
    BinaryContent,
    FileUrl,
    ModelMessage,
    ModelRequestPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

from kit.script import INSTRUCTION, NAME, Script, describe_part

DATA = "Data: "
"""How the variant +mended gives a model a data part, which this one reads as a model would."""


def create_agent(script: Script) -> Agent:
    async def respond(
        messages: list[ModelMessage], info: AgentInfo
    ) -> AsyncIterator[str | DeltaToolCalls]:
        requests = [each.parts for each in messages if each.kind == "request"]
        prompts = [contents for parts in requests if (contents := _contents(parts))]
        last = requests[-1][-1]
        turn = script.turn(
            ["".join(filter(_is_prose, prompt)) for prompt in prompts],
            last.model_response_str() if isinstance(last, ToolReturnPart) else None,
            [_describe(each) for each in prompts[-1] if not _is_prose(each)],
        )
        async for chunk in turn.play():
            yield chunk
        if turn.then == "call":
            yield {0: DeltaToolCall("lookup_code", json.dumps({"key": turn.argument}))}

    model = FunctionModel(stream_function=respond)
    return Agent(model, name=NAME, instructions=INSTRUCTION, tools=[script.lookup_code])


def _contents(parts: Sequence[ModelRequestPart]) -> list[UserContent]:
    contents = [part.content for part in parts if isinstance(part, UserPromptPart)]
    return [
        each
        for content in contents
        for each in ([content] if isinstance(content, str) else content)
    ]


def _is_prose(content: UserContent) -> TypeGuard[str]:
    return isinstance(content, str) and not content.startswith(DATA)


def _describe(content: UserContent) -> str:
    match content:
        case BinaryContent():
            return describe_part({"raw": content.base64, "mediaType": content.media_type})
        case FileUrl():
            return describe_part({"url": content.url, "mediaType": content.media_type})
        case _:
            return describe_part({"data": json.loads(str(content).removeprefix(DATA))})
