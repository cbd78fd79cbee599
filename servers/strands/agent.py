"""The scripted agent as a Strands Agent."""

import base64
import json
import re
from collections.abc import AsyncIterator
from typing import Any, NoReturn
from uuid import uuid4

from strands import Agent, ToolContext, tool
from strands.models import Model
from strands.types.content import ContentBlock, Messages
from strands.types.streaming import StreamEvent

from kit.script import DESCRIPTION, INSTRUCTION, NAME, Script, describe_part


class ScriptedModel(Model):
    def __init__(self, script: Script) -> None:
        self._script = script

    def get_config(self) -> dict[str, Any]:
        return {"model_id": "scripted", "context_window_limit": 1_000_000}

    def update_config(self, **model_config: Any) -> None:
        raise NotImplementedError("the scripted model has no settings")

    def structured_output(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("the scripted model writes only text")

    async def stream(
        self, messages: Messages, *args: Any, **kwargs: Any
    ) -> AsyncIterator[StreamEvent]:
        from_user = [each["content"] for each in messages if each["role"] == "user"]
        prompts = [_prompt(blocks) for blocks in from_user if not _is_lookup(blocks[0])]
        first, *others = from_user[-1]
        result = _text(first) if _is_lookup(first) else None
        turn = self._script.turn(prompts, result, [_describe(block) for block in others])
        yield {"messageStart": {"role": "assistant"}}
        if turn.then == "ask":
            events = _use_tool("ask_user", question=turn.text)
        else:
            async for chunk in turn.play():
                yield {"contentBlockDelta": {"delta": {"text": chunk}}}
            yield {"contentBlockStop": {}}
            events = _use_tool("lookup_code", key=turn.argument) if turn.then == "call" else []
        for event in events:
            yield event
        yield {"messageStop": {"stopReason": "tool_use" if events else "end_turn"}}


def _use_tool(name: str, **arguments: str) -> list[StreamEvent]:
    return [
        {
            "contentBlockStart": {
                "start": {"toolUse": {"toolUseId": f"{name}-{uuid4()}", "name": name}}
            }
        },
        {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(arguments)}}}},
        {"contentBlockStop": {}},
    ]


def _is_lookup(block: ContentBlock) -> bool:
    """The result of the other tool is the user's reply, and so a prompt."""
    return "toolResult" in block and block["toolResult"]["toolUseId"].startswith("lookup_code")


def _text(block: ContentBlock) -> str:
    return (
        block["toolResult"]["content"][0]["text"]
        if "toolResult" in block
        else block.get("text", "")
    )


def _prompt(blocks: list[ContentBlock]) -> str:
    return "".join(_text(block) for block in blocks if _describe(block) == _text(block))


def _describe(block: ContentBlock) -> str:
    """Strands gives a model data and links as prose, which this reads as a model would."""
    if "image" in block:
        image = block["image"]
        raw = base64.b64encode(image["source"]["bytes"]).decode()
        return describe_part({"raw": raw, "mediaType": f"image/{image['format']}"})
    text = _text(block)
    if data := re.fullmatch(r"\[Structured Data\]\n(.*)", text, re.DOTALL):
        return describe_part({"data": json.loads(data[1])})
    if link := re.fullmatch(r"\[File: .* \((.*)\)\] - Referenced file at: (.*)", text):
        return describe_part({"mediaType": link[1], "url": link[2]})
    return text


@tool(context=True)
def ask_user(question: str, tool_context: ToolContext) -> str:
    """Put a question to the user, and wait for the reply."""
    return str(tool_context.interrupt("question", reason=question))


def create_agent(script: Script) -> Agent:
    return Agent(
        name=NAME,
        description=DESCRIPTION,
        system_prompt=INSTRUCTION,
        model=ScriptedModel(script),
        tools=[tool(script.lookup_code), ask_user],
        callback_handler=None,
    )
