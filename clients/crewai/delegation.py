"""A crew of one, whose scripted model passes each message on to the remote agent."""

import asyncio
import json
import re
from collections.abc import Callable
from contextvars import ContextVar
from itertools import takewhile
from queue import SimpleQueue
from typing import Any

from crewai import Agent, BaseLLM, Crew, CrewOutput, Task
from crewai.a2a import A2AClientConfig
from crewai.events.event_bus import crewai_event_bus
from crewai.events.types.a2a_events import A2ADelegationCompletedEvent, A2AStreamingChunkEvent

from kit.driving import Json, Seen, text_of

_HISTORY = re.compile(r"<PREVIOUS_A2A_CONVERSATION>(.*)</PREVIOUS_A2A_CONVERSATION>", re.DOTALL)
_WAITING = ("input-required", "auth-required")
_listener: ContextVar[Callable[[object], object]] = ContextVar("listener")


@crewai_event_bus.on(A2AStreamingChunkEvent)
@crewai_event_bus.on(A2ADelegationCompletedEvent)
def _pass_on(source: object, event: object) -> None:
    """The bus is global. It runs a listener in a thread, in the context of the crew at work."""
    _listener.get()(event)


def reply_in(prompt: str) -> str:
    """What the model is shown of the remote agent's turn. Each token may be a message."""
    history = _HISTORY.search(prompt)
    # Each message is indented JSON, so only its last line starts with a brace.
    messages = [
        json.loads(each)
        for each in re.findall(r"^{.*?^}", history[1] if history else "", re.DOTALL | re.MULTILINE)
    ]
    latest_first = list(takewhile(lambda each: each["role"] == "agent", reversed(messages)))
    return "".join(map(text_of, reversed(latest_first)))


class ScriptedModel(BaseLLM):
    next_message: Callable[[str], str]
    """Given the prompt, it says what to send. Nothing ends the conversation."""

    def call(self, messages: Any, *args: Any, **kwargs: Any) -> str:
        message = self.next_message(messages[-1]["content"])
        return json.dumps({"a2a_ids": [], "message": message, "is_a2a": bool(message)})


class Delegation:
    """CrewAI owns the conversation: a turn ends when it consults the model again, or returns."""

    def __init__(self, config: A2AClientConfig) -> None:
        self._config = config
        self._loop = asyncio.get_running_loop()
        self._messages: SimpleQueue[str] = SimpleQueue()
        self._outcomes: asyncio.Queue[A2ADelegationCompletedEvent] = asyncio.Queue()
        self._reply: asyncio.Future[str] = asyncio.Future()
        self._seen = Seen()
        self._crew: asyncio.Task[None] | None = None

    def _next_message(self, prompt: str) -> str:
        """CrewAI calls its model in a thread."""
        if self._messages.empty():
            self._loop.call_soon_threadsafe(self._reply.set_result, reply_in(prompt))
        return self._messages.get()

    def _notice(self, event: object) -> None:
        if isinstance(event, A2AStreamingChunkEvent):
            self._seen.chunk(event.chunk)
        elif isinstance(event, A2ADelegationCompletedEvent):
            self._outcomes.put_nowait(event)

    async def _run_crew(self) -> None:
        _listener.set(lambda event: self._loop.call_soon_threadsafe(self._notice, event))
        try:
            agent = Agent(
                role="Caller",
                goal="Get the remote agent's answer.",
                backstory="Delegates everything.",
                llm=ScriptedModel(model="scripted", next_message=self._next_message),
                a2a=self._config,
            )
            task = Task(
                description="Ask the remote agent.", expected_output="Its answer.", agent=agent
            )
            output = await Crew(agents=[agent], tasks=[task]).akickoff()
            assert isinstance(output, CrewOutput)
            self._reply.set_result(output.raw)
        except Exception as error:
            self._reply.set_exception(error)

    async def send(self, content: Json, seen: Seen) -> None:
        self._seen, self._reply = seen, asyncio.Future()
        self._messages.put_nowait(text_of(content))
        if self._crew is None or self._crew.done():
            self._crew = asyncio.create_task(self._run_crew())
        reply = await asyncio.shield(self._reply)
        outcome = await self._outcomes.get()
        if outcome.status == "completed":
            seen.answer(reply)
        elif outcome.status in _WAITING:
            seen.answer(outcome.error or "", waiting=True)
        else:
            seen.flagged(outcome.status, outcome.error or "")

    def close(self) -> None:
        if self._crew:
            self._crew.cancel()
            self._messages.put_nowait("")
