"""What the variant `workarounds` adds to the SDK."""

import logging

import httpx
from a2a.server.tasks import PushNotificationConfigStore, PushNotificationSender
from a2a.types import Task
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


# remedy: card-headers
def card_headers(app: ASGIApp, version: str) -> ASGIApp:
    """The ETag is the card's version, so change that whenever the card changes."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message.get("status") == 200:
                headers = {"Cache-Control": "max-age=300", "ETag": f'W/"{version}"'}
                MutableHeaders(scope=message).update(headers)
            await send(message)

        is_card = scope.get("path", "").endswith(AGENT_CARD_WELL_KNOWN_PATH)
        await app(scope, receive, send_with_headers if is_card else send)

    return middleware
    # end of remedy


# remedy: push-credentials
class AuthenticatingSender(PushNotificationSender):
    """Use it in place of BasePushNotificationSender."""

    def __init__(self, http: httpx.AsyncClient, configs: PushNotificationConfigStore) -> None:
        self._http, self._configs = http, configs

    async def send_notification(self, task: Task) -> None:
        body = task.model_dump(mode="json", exclude_none=True)
        for config in await self._configs.get_info(task.id):
            headers = {"X-A2A-Notification-Token": config.token} if config.token else {}
            if (auth := config.authentication) and auth.schemes and auth.credentials:
                headers["Authorization"] = f"{auth.schemes[0]} {auth.credentials}"
            try:
                (await self._http.post(config.url, json=body, headers=headers)).raise_for_status()
            except (httpx.HTTPError, httpx.InvalidURL):
                logging.exception("A notification of the task %s was not delivered.", task.id)
                # end of remedy
