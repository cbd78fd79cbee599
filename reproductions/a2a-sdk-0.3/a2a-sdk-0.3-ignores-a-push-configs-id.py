# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk==0.3.26"]
# ///
"""tasks/pushNotificationConfig/get gives the task's first config, whichever id is asked for."""

import asyncio

from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryPushNotificationConfigStore, InMemoryTaskStore
from a2a.types import (
    GetTaskPushNotificationConfigParams,
    PushNotificationConfig,
    Task,
    TaskState,
    TaskStatus,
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
    for name in ("first", "second"):
        await configs.set_info("t", PushNotificationConfig(id=name, url="http://127.0.0.1/hook"))
    handler = DefaultRequestHandler(Agent(), tasks, push_config_store=configs)
    asked = GetTaskPushNotificationConfigParams(id="t", push_notification_config_id="second")
    found = await handler.on_get_task_push_notification_config(asked)
    print("expected: the config named second")
    print("got: the config named", found.push_notification_config.id)


asyncio.run(main())

# Output:
# expected: the config named second
# got: the config named first
