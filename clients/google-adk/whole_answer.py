"""A remedy: one final event holds the whole answer, as ADK's docstrings promise.

An after_request interceptor could do the same, but ADK then stops resuming a waiting task.
"""

# remedy: whole-answer, agent-tool-whole-answer
from collections.abc import AsyncGenerator

from google.adk.agents import InvocationContext
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.events import Event
from google.genai.types import ModelContent, Part


class WholeAnswerAgent(RemoteA2aAgent):
    """Use it in place of RemoteA2aAgent. It works with ADK 2.17.1, and not with 2.6.1."""

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        async for event in super()._run_async_impl(ctx):
            task = (event.custom_metadata or {}).get("a2a:response", {})  # Assembled by ADK.
            texts = [
                [p["text"] for p in each["parts"] if "text" in p and not is_thought(p)]
                for each in task.get("artifacts", [])
            ]
            parts = (event.content.parts if event.content else None) or []
            others = [part for part in parts if not any(part.text in each for each in texts)]
            if event.partial is not None:  # A chunk. Its text comes again, and its files do not.
                event.partial = not others
                event.content = ModelContent(others) if others else event.content
            elif any(texts) and task["status"]["state"] in ENDINGS:
                whole = "\n".join("".join(each) for each in texts if each)
                whole += "\n" if any(part.text for part in others) else ""
                event.content = ModelContent([Part(text=whole), *others])
            yield event


ENDINGS = ("TASK_STATE_COMPLETED", "TASK_STATE_INPUT_REQUIRED")


def is_thought(part: dict[str, dict[str, bool]]) -> bool:
    return part.get("metadata", {}).get("adk_thought", False)


# end of remedy
