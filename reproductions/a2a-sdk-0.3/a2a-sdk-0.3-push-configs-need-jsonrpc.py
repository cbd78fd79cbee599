# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==0.3.26"]
# ///
"""Over HTTP+JSON, a request to list a task's push configs gets HTTP 500."""

import asyncio

import httpx
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryPushNotificationConfigStore, InMemoryTaskStore
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    PushNotificationConfig,
    Task,
    TaskState,
    TaskStatus,
)

CARD = AgentCard(
    name="Agent",
    description="An agent.",
    url="http://127.0.0.1/",
    version="1",
    capabilities=AgentCapabilities(push_notifications=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[],
)


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    tasks = InMemoryTaskStore()
    await tasks.save(Task(id="t", context_id="c", status=TaskStatus(state=TaskState.working)))
    configs = InMemoryPushNotificationConfigStore()
    await configs.set_info("t", PushNotificationConfig(id="a", url="http://127.0.0.1/hook"))
    handler = DefaultRequestHandler(Agent(), tasks, push_config_store=configs)
    app = A2ARESTFastAPIApplication(CARD, handler).build()
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=CARD.url) as http:
        response = await http.get("/v1/tasks/t/pushNotificationConfigs")
    print("expected: HTTP 200 with the task's one config")
    print("got: HTTP", response.status_code, response.text)


asyncio.run(main())

# Output:
# expected: HTTP 200 with the task's one config
# got: HTTP 500 {"message":"unknown exception"}
