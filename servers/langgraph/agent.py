"""The scripted agent as a LangGraph graph: a model, and the tools that it calls."""

import json
from collections.abc import AsyncIterator
from typing import Any, NoReturn
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import agenerate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage, SystemMessage
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt
from shared_script import script

from kit.script import INSTRUCTION, describe_part


class ScriptedModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _generate(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("the scripted model is asynchronous")

    async def _agenerate(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> ChatResult:
        return await agenerate_from_stream(self._astream(messages))

    async def _astream(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        # The result of ask_user is the user's reply, and so a prompt.
        prompts = [each for each in messages if each.type == "human" or each.name == "ask_user"]
        result = messages[-1].text if messages[-1].name == "lookup_code" else None
        blocks = [dict(each) for each in prompts[-1].content_blocks if each["type"] != "text"]
        turn = script.turn([each.text for each in prompts], result, list(map(_describe, blocks)))
        if turn.then == "ask":
            yield _call("ask_user", question=turn.text)
            return
        async for text in turn.play():
            content: Any = [{"type": "text", "text": text}] if turn.parts else text
            yield ChatGenerationChunk(message=AIMessageChunk(content=content))
        if turn.parts:
            yield ChatGenerationChunk(message=AIMessageChunk(content=[*map(_block, turn.parts)]))
        if turn.then == "call":
            yield _call("lookup_code", key=turn.argument)


def _call(name: str, **arguments: str) -> ChatGenerationChunk:
    call = tool_call_chunk(name=name, args=json.dumps(arguments), id=str(uuid4()), index=0)
    return ChatGenerationChunk(message=AIMessageChunk(content="", tool_call_chunks=[call]))


def _describe(block: dict[str, Any]) -> str:
    source = {"raw": block["base64"]} if "base64" in block else {"url": block["url"]}
    return describe_part(source | {"mediaType": block.get("mime_type", "")})


def _block(part: dict[str, Any]) -> dict[str, Any]:
    if "data" in part:
        return {"type": "data", "data": part["data"]}
    source = {"base64": part["raw"]} if "raw" in part else {"url": part["url"]}
    extras = {"filename": part["filename"]} if "filename" in part else {}
    return {"type": "file", "mime_type": part["mediaType"], "extras": extras} | source


def ask_user(question: str) -> str:
    """Put a question to the user, and wait for the reply."""
    return str(interrupt(question))


model = ScriptedModel()


# remedy: memory
async def call_model(state: MessagesState) -> MessagesState:
    return {"messages": [await model.ainvoke([SystemMessage(INSTRUCTION), *state["messages"]])]}


builder = StateGraph(MessagesState).add_node(call_model)
# end of remedy
graph = (
    builder.add_node("tools", ToolNode([script.lookup_code, ask_user]))
    .add_edge(START, "call_model")
    .add_conditional_edges("call_model", tools_condition)
    .add_edge("tools", "call_model")
    .compile()
)
