# /// script
# dependencies = ["a2a-sdk[http-server]==1.4.1", "uvicorn"]
# ///
"""An orchestrator of your own. It hands each message to the agent at SPECIALIST_URL."""

import logging
import os

import httpx
import uvicorn
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    Part,
    Role,
    SendMessageRequest,
    TaskState,
)
from starlette.applications import Starlette

config = ClientConfig(streaming=False, httpx_client=httpx.AsyncClient(timeout=5))


async def ask_specialist(text: str) -> tuple[TaskState, str]:
    client = await create_client(os.environ["SPECIALIST_URL"], config)
    request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
    [reply] = [each async for each in client.send_message(request)]
    task = reply.task
    said = [message for message in task.history if message.role == Role.ROLE_AGENT]
    # Agents put their answers in any of these four places.
    parts = (
        reply.message.parts
        or [part for artifact in task.artifacts for part in artifact.parts]
        or task.status.message.parts
        or (said[-1].parts if said else [])
    )
    state = task.status.state if reply.HasField("task") else TaskState.TASK_STATE_COMPLETED
    return state, "".join(part.text for part in parts)


class FrontDesk(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        task = context.current_task or new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        try:
            state, text = await ask_specialist(context.get_user_input())
        except Exception:
            logging.exception("The call to the specialist failed.")
            state, text = TaskState.TASK_STATE_FAILED, ""
        if state == TaskState.TASK_STATE_COMPLETED:
            await updater.add_artifact([Part(text=f"The specialist says: {text}")], last_chunk=True)
            await updater.complete()
        elif state == TaskState.TASK_STATE_INPUT_REQUIRED:
            await updater.requires_input(updater.new_agent_message([Part(text=text)]))
        else:
            await updater.failed(updater.new_agent_message([Part(text="The specialist failed.")]))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


card = AgentCard(
    name="Front desk",
    description="Asks a specialist.",
    version="1.0.0",
    supported_interfaces=[
        AgentInterface(
            url=os.environ["PUBLIC_URL"], protocol_binding="JSONRPC", protocol_version="1.0"
        )
    ],
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[AgentSkill(id="ask", name="Ask", description="Asks a specialist.", tags=["weather"])],
)
handler = DefaultRequestHandler(FrontDesk(), InMemoryTaskStore(), card)
app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])
uvicorn.run(app, host=os.environ["HOST"], port=int(os.environ["PORT"]))
