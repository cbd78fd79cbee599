"""A real model, through OpenAI's own client. The SDK has no agent loop, so this is one."""

import json
from collections import defaultdict
from typing import Any

from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Part
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionFunctionToolParam

from kit.endpoint import Endpoint, model_report
from kit.script import INSTRUCTION, Script

MOST_ROUNDS = 10
TOOL: ChatCompletionFunctionToolParam = {
    "type": "function",
    "function": {
        "name": "lookup_code",
        "description": Script.lookup_code.__doc__ or "",
        "parameters": {
            "type": "object",
            "properties": {"key": {"type": "string"}},
            "required": ["key"],
        },
    },
}


class ModelExecutor(AgentExecutor):
    def __init__(self, endpoint: Endpoint, script: Script) -> None:
        self._client = AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key)
        self._model = endpoint.model
        self._script = script
        self._history: dict[str, list[Any]] = defaultdict(list)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = context.current_task or new_task_from_user_message(context.message)
        if not context.current_task:
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        messages = self._history[task.context_id]
        messages.append({"role": "user", "content": context.get_user_input()})
        text, report = await self._answer(messages)
        await updater.add_artifact([Part(text=text)], metadata=report, last_chunk=True)
        await updater.complete()

    async def _answer(self, messages: list[Any]) -> tuple[str, dict[str, Any]]:
        called: list[str] = []
        for _ in range(MOST_ROUNDS):
            completion = await self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "system", "content": INSTRUCTION}, *messages],
                tools=[TOOL],
            )
            said = completion.choices[0].message
            messages.append(said.to_dict(exclude_none=True))
            calls = [call for call in said.tool_calls or () if call.type == "function"]
            if not calls:
                return said.content or "", model_report(completion.model or self._model, called)
            for call in calls:
                called.append(call.function.name)
                result = self._call_tool(call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        raise RuntimeError(f"The model still called tools after {MOST_ROUNDS} rounds.")

    def _call_tool(self, name: str, arguments: str) -> str:
        """A model's slip goes back to the model, which can try again."""
        if name != "lookup_code":
            return f"Error: there is no tool {name}."
        try:
            return self._script.lookup_code(str(json.loads(arguments)["key"]))
        except (ValueError, KeyError, TypeError):
            return "Error: the arguments must be a JSON object with a key."

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()
