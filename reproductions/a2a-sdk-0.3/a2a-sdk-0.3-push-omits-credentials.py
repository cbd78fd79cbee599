# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk==0.3.26"]
# ///
"""BasePushNotificationSender ignores a push config's authentication."""

import asyncio

import httpx
from a2a.server.tasks import BasePushNotificationSender, InMemoryPushNotificationConfigStore
from a2a.types import (
    PushNotificationAuthenticationInfo,
    PushNotificationConfig,
    Task,
    TaskState,
    TaskStatus,
)


def webhook(request: httpx.Request) -> httpx.Response:
    print("expected: Authorization: Bearer example")
    print("got: Authorization:", request.headers.get("Authorization"))
    return httpx.Response(200)


async def main() -> None:
    bearer = PushNotificationAuthenticationInfo(schemes=["Bearer"], credentials="example")
    config = PushNotificationConfig(url="http://127.0.0.1/hook", authentication=bearer)
    configs = InMemoryPushNotificationConfigStore()
    await configs.set_info("t", config)
    task = Task(id="t", context_id="c", status=TaskStatus(state=TaskState.completed))
    async with httpx.AsyncClient(transport=httpx.MockTransport(webhook)) as http:
        await BasePushNotificationSender(http, configs).send_notification(task)


asyncio.run(main())

# Output:
# expected: Authorization: Bearer example
# got: Authorization: None
