"""A Strands Agent on protocol 1.0, hosted by bedrock-agentcore.

StrandsA2AExecutor is written for a2a-sdk 0.3, so on 1.0 the executor is the application's own.
"""

import logging
from collections import defaultdict

from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentSkill, Part, TaskState
from agent import create_agent
from bedrock_agentcore.runtime import PingStatus, build_a2a_app
from google.protobuf.json_format import ParseDict
from starlette.types import ASGIApp
from strands import Agent
from strands.agent import AgentResult
from strands.interrupt import Interrupt
from strands.types.agent import AgentInput
from strands.types.content import Message
from strands.types.interrupt import InterruptResponse, InterruptResponseContent

from kit.hosting import Site, host
from kit.script import DESCRIPTION, NAME, Script

logger = logging.getLogger(__name__)


def text_parts(message: Message) -> list[Part]:
    return [Part(text=block["text"]) for block in message["content"] if "text" in block]


def narration_in(message: Message) -> list[Part]:
    """Only at the end of a model's turn is it known whether its text is the answer."""
    return text_parts(message) if any("toolUse" in block for block in message["content"]) else []


class StrandsExecutor(AgentExecutor):
    def __init__(self, script: Script) -> None:
        self._agents: dict[str, Agent] = defaultdict(lambda: create_agent(script))
        self._questions: dict[str, Interrupt] = {}
        self._running = 0

    def ping(self) -> PingStatus:
        """The platform ends a session that reports itself idle, whatever task it still runs."""
        return PingStatus.HEALTHY_BUSY if self._running else PingStatus.HEALTHY

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = context.current_task
        if task is None:
            task = new_task_from_user_message(context.message)
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        self._running += 1
        try:
            await updater.start_work()
            await self._work(context.get_user_input(), updater)
        finally:
            self._running -= 1

    async def _work(self, text: str, updater: TaskUpdater) -> None:
        prompt: AgentInput = text
        if question := self._questions.pop(updater.task_id, None):
            response = InterruptResponse(interruptId=question.id, response=text)
            prompt = [InterruptResponseContent(interruptResponse=response)]
        async for event in self._agents[updater.context_id].stream_async(prompt):
            if "result" in event:
                await self._settle(event["result"], updater)
            elif "message" in event and (parts := narration_in(event["message"])):
                message = updater.new_agent_message(parts)
                await updater.update_status(TaskState.TASK_STATE_WORKING, message)

    async def _settle(self, result: AgentResult, updater: TaskUpdater) -> None:
        if result.interrupts:
            question = self._questions[updater.task_id] = result.interrupts[0]
            await updater.requires_input(updater.new_agent_message([Part(text=question.reason)]))
        else:
            await updater.add_artifact(text_parts(result.message), last_chunk=True)
            await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


class MaskingExecutor(StrandsExecutor):
    async def _work(self, text: str, updater: TaskUpdater) -> None:
        # remedy: mask-errors
        try:
            await super()._work(text, updater)
        except Exception:
            logger.exception("The agent failed.")
            await updater.failed(updater.new_agent_message([Part(text="The agent failed.")]))
        # end of remedy


async def build(site: Site, script: Script) -> ASGIApp:
    """The app that serve_a2a runs, here on the port that the harness chose."""
    executor = (MaskingExecutor if site.options.get("mask_errors") else StrandsExecutor)(script)
    card = None
    if "versions" in site.options:
        card = ParseDict(site.card(), AgentCard())
    elif site.options.get("own_card"):
        # remedy: own-card
        card = AgentCard(
            name=NAME,
            description=DESCRIPTION,
            version="1.0.0",
            capabilities=AgentCapabilities(streaming=True),
            skills=[AgentSkill(id="main", name=NAME, description=DESCRIPTION, tags=["main"])],
            default_input_modes=["text/plain"],
            default_output_modes=["text/plain"],
        )
        # end of remedy
    app: ASGIApp = build_a2a_app(
        executor, card, runtime_url=site.public_url, ping_handler=executor.ping
    )
    return app


host("agentcore", ["bedrock-agentcore", "strands-agents", "a2a-sdk"], build)
