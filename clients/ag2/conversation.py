"""A conversation with a remote agent, which AG2 treats as a local Agent's model."""

import asyncio
import base64
from typing import Any

from a2a.helpers import get_message_text
from a2a.types import Task, TaskState
from ag2 import Agent, AgentReply
from ag2.a2a import A2AConfig
from ag2.a2a.errors import A2ATaskAuthRequiredError, A2ATaskTerminalError
from ag2.a2a.events import A2ATaskSnapshot
from ag2.a2a.tasks import get_task
from ag2.events import (
    BinaryInput,
    BinaryType,
    DataInput,
    HumanInputRequest,
    Input,
    ModelMessageChunk,
    TextInput,
    UrlInput,
)
from ag2.stream import MemoryStream

from kit.driving import Json, Seen, text_of


def input_of(part: Json) -> Input:
    if "raw" in part:
        name = {"filename": part["filename"]} if "filename" in part else {}
        data = base64.b64decode(part["raw"])
        return BinaryInput(data, media_type=part["mediaType"], vendor_metadata=name)
    if "url" in part:
        return UrlInput(part["url"], kind=BinaryType.DOCUMENT)
    return DataInput(part["data"]) if "data" in part else TextInput(part["text"])


# remedy: read-task
class TaskReader:
    """Make one for the stream that ask() is given. After each reply, await answer(reply)."""

    def __init__(self, config: A2AConfig, stream: MemoryStream) -> None:
        self._config = config
        self._task: Task | None = None
        stream.where(A2ATaskSnapshot).subscribe(self._remember)

    async def _remember(self, snapshot: A2ATaskSnapshot) -> None:
        self._task = snapshot.task

    async def answer(self, reply: AgentReply[Any, Any]) -> str:
        started, self._task = self._task, None
        if started is None:
            if not reply.body:
                raise RuntimeError("The agent sent no task and no text.")
            return reply.body
        task = await get_task(self._config, started.id)
        if task.status.state != TaskState.TASK_STATE_COMPLETED:
            raise RuntimeError(f"The task did not complete: {task.status}")
        texts = ["".join(part.text for part in each.parts) for each in task.artifacts]
        return "\n".join(filter(None, texts)) or get_message_text(task.status.message)


# end of remedy


class Conversation:
    """An agent's question does not end `ask`: AG2 puts it to a hook, and waits for the answer."""

    def __init__(self, config: A2AConfig, *, reads_task: bool) -> None:
        self._agent = Agent("caller", config=config, hitl_hook=self._ask_user)
        self._stream = MemoryStream()
        self._stream.where(ModelMessageChunk).subscribe(self._show)
        self._reader = TaskReader(config, self._stream) if reads_task else None
        self._seen = Seen()
        self._reply: AgentReply[Any, Any] | None = None
        self._asking: asyncio.Task[None] | None = None
        self._paused = asyncio.Event()
        self._answers: asyncio.Queue[str] = asyncio.Queue()

    async def _show(self, chunk: ModelMessageChunk) -> None:
        self._seen.chunk(chunk.content)

    async def _ask_user(self, question: HumanInputRequest) -> str:
        self._seen.answer(question.content, waiting=True)
        self._paused.set()
        return await self._answers.get()

    async def _ask(self, inputs: list[Input]) -> None:
        try:
            if self._reply:
                self._reply = await self._reply.ask(*inputs)
            else:
                self._reply = await self._agent.ask(*inputs, stream=self._stream)
            text = await self._reader.answer(self._reply) if self._reader else self._reply.body
            self._seen.answer(text or "")
        except A2ATaskTerminalError as error:
            reason = get_message_text(error.task.status.message)
            if isinstance(error, A2ATaskAuthRequiredError):
                self._seen.answer(reason, waiting=True)
            else:
                self._seen.flagged(type(error).__name__, f"{error}: {reason}")
        finally:
            self._paused.set()

    async def send(self, content: Json, seen: Seen) -> None:
        self._seen = seen
        self._paused.clear()
        if self._asking and not self._asking.done():
            self._answers.put_nowait(text_of(content))
        else:
            self._asking = asyncio.create_task(self._ask([input_of(p) for p in content["parts"]]))
        await self._paused.wait()
        if self._asking.done():
            self._asking.result()

    def close(self) -> None:
        if self._asking:
            self._asking.cancel()
