"""The scripted agent as an AgentExecutor of our own on a2a-sdk 0.3."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable

from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Part, TaskState, TextPart
from a2a.utils import new_agent_text_message, new_task
from parts import part_from_json, part_to_json

from kit.script import EXTENSION, Script, Turn, describe_extensions, describe_part


async def masking_errors(work: Awaitable[None], updater: TaskUpdater) -> None:
    # remedy: mask-errors
    try:
        await work  # All that execute does once it has published the task.
    except Exception:
        logging.exception("The agent failed.")
        await updater.failed(updater.new_agent_message([Part(TextPart(text="The agent failed."))]))
    # end of remedy


async def telling_of_a_cancel(work: Awaitable[None], updater: TaskUpdater) -> None:
    # remedy: tell-cancel
    try:
        await work  # All that execute does once it has published the task.
    except asyncio.CancelledError:
        await updater.cancel()
        raise
    # end of remedy


class ScriptedExecutor(AgentExecutor):
    def __init__(self, script: Script, *, masks_errors: bool, tells_cancel: bool) -> None:
        self._masks_errors = masks_errors
        self._tells_cancel = tells_cancel
        self._script = script
        self._prompts: dict[str, list[str]] = defaultdict(list)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message and context.context_id
        prompts = self._prompts[context.context_id]
        prompts.append(context.get_user_input())
        others = [part for part in context.message.parts if part.root.kind != "text"]
        attachments = [describe_part(part_to_json(part)) for part in others]
        attachments += describe_extensions(context.requested_extensions)
        if EXTENSION["uri"] in context.requested_extensions:
            context.add_activated_extension(EXTENSION["uri"])
        turn = self._script.turn(prompts, attachments=attachments)
        task = context.current_task
        if task is None and turn.behaviour in ("plain", "fixed"):
            await event_queue.enqueue_event(new_agent_text_message(turn.text, context.context_id))
            return
        if task is None:
            task = new_task(context.message)
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        work = self._work(updater, turn, prompts)
        if self._masks_errors:
            work = masking_errors(work, updater)
        if self._tells_cancel:
            work = telling_of_a_cancel(work, updater)
        await work

    async def _work(self, updater: TaskUpdater, turn: Turn, prompts: list[str]) -> None:
        await updater.start_work()
        chunks = [Part(TextPart(text=chunk)) async for chunk in turn.play()]
        if turn.then == "ask":
            await updater.requires_input(updater.new_agent_message(chunks), final=True)
            return
        if turn.then == "call":
            if chunks:
                await updater.update_status(TaskState.working, updater.new_agent_message(chunks))
            turn = self._script.turn(prompts, self._script.lookup_code(turn.argument))
            chunks = [Part(TextPart(text=chunk)) async for chunk in turn.play()]
        parts = chunks + [part_from_json(part) for part in turn.parts]
        for index, part in enumerate(parts):
            await updater.add_artifact(
                [part], artifact_id="answer", append=index > 0, last_chunk=index == len(parts) - 1
            )
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()
