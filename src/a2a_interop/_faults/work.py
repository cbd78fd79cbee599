"""What an altered agent does with a message, in place of the script."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import AGENT, State

ANSWER = "I look up reference codes."
Work = Callable[[Task, str], Awaitable[None] | None]


def says(*chunks: str | Json, remark: str | None = None, progress: Sequence[str] = ()) -> Work:
    """One artifact, in these chunks. `{prompt}` stands for the question."""

    def work(task: Task, prompt: str) -> None:
        for text in progress:
            task.set_state(State.WORKING, text)
        artifact_id = new_id()
        for number, chunk in enumerate(chunks, start=1):
            part = {"text": chunk.replace("{prompt}", prompt)} if isinstance(chunk, str) else chunk
            task.add_chunk(artifact_id, [part], last=number == len(chunks))
        task.set_state(State.COMPLETED, remark)

    return work


def takes(seconds: float) -> Work:
    async def work(task: Task, prompt: str) -> None:
        await asyncio.sleep(seconds)
        says(ANSWER)(task, prompt)

    return work


def ends_in(state: State, remark: str | None = None) -> Work:
    return lambda task, prompt: task.set_state(state, remark)


def asks_first(task: Task, prompt: str) -> None:
    if len(task.history) == 1:
        task.set_state(State.INPUT_REQUIRED, "Which key?")
    else:
        says(ANSWER)(task, prompt)


def agent_message(text: str, **changes: object) -> Json:
    return {"messageId": new_id(), "role": AGENT, "parts": [{"text": text}], **changes}
