"""The scripted agent as an AgentExecutor of our own on a2a-sdk."""

import logging
from collections import defaultdict

from a2a.helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Part, TaskState
from google.protobuf.json_format import MessageToDict, ParseDict
from remedies import TaskFirstHandler, VersionCheck, card_max_age
from starlette.types import ASGIApp

from kit.endpoint import Endpoint, model_report
from kit.hosting import Site, host
from kit.script import Script, Turn, describe_extensions, describe_part
from kit.sdk_app import serve_executor

ENDPOINT = Endpoint.from_environment()


class ScriptedExecutor(AgentExecutor):
    def __init__(self, script: Script, *, masks_errors: bool) -> None:
        self._masks_errors = masks_errors
        self._script = script
        self._prompts: dict[str, list[str]] = defaultdict(list)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message and context.context_id
        prompts = self._prompts[context.context_id]
        prompts.append(context.get_user_input())
        others = [part for part in context.message.parts if not part.HasField("text")]
        attachments = [describe_part(MessageToDict(part)) for part in others]
        attachments += describe_extensions(context.requested_extensions)
        turn = self._script.turn(prompts, attachments=attachments)
        task = context.current_task
        if task is None and turn.behaviour in ("plain", "fixed"):
            reply = new_text_message(turn.text, context_id=context.context_id)
            reply.metadata.update(model_report(None, []))
            await event_queue.enqueue_event(reply)
            return
        if task is None:
            task = new_task_from_user_message(context.message)
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        work = self._work(updater, turn, prompts)
        if not self._masks_errors:
            await work
            return
        # remedy: mask-errors
        try:
            await work  # All that execute does once it has published the task.
        except Exception:
            logging.exception("The agent failed.")
            await updater.failed(updater.new_agent_message([Part(text="The agent failed.")]))
        # end of remedy

    async def _work(self, updater: TaskUpdater, turn: Turn, prompts: list[str]) -> None:
        await updater.start_work()
        chunks = [Part(text=chunk) async for chunk in turn.play()]
        if turn.then == "ask":
            await updater.requires_input(updater.new_agent_message(chunks))
            return
        report = model_report(None, ["lookup_code"] if turn.then == "call" else [])
        if turn.then == "call":
            if chunks:
                narration = updater.new_agent_message(chunks)
                await updater.update_status(TaskState.TASK_STATE_WORKING, narration)
            turn = self._script.turn(prompts, self._script.lookup_code(turn.argument))
            chunks = [Part(text=chunk) async for chunk in turn.play()]
        parts = chunks + [ParseDict(part, Part()) for part in turn.parts]
        for index, part in enumerate(parts):
            await updater.add_artifact(
                [part],
                artifact_id="answer",
                metadata=None if index else report,
                append=index > 0,
                last_chunk=index == len(parts) - 1,
            )
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def build(site: Site, script: Script) -> ASGIApp:
    executor: AgentExecutor
    if ENDPOINT:
        from real_model import ModelExecutor

        executor = ModelExecutor(ENDPOINT, script)
    else:
        executor = ScriptedExecutor(script, masks_errors=site.options.get("mask_errors", False))
    if not site.options.get("conforming"):
        return await serve_executor(executor, site)
    app = await serve_executor(
        executor, site, handler_type=TaskFirstHandler, grpc_context=VersionCheck()
    )
    # remedy: card-max-age
    app.add_middleware(card_max_age)
    # end of remedy
    return app


host("a2a-sdk", ["a2a-sdk"], build, is_real=bool(ENDPOINT))
