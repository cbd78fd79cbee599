"""The reference agent with the optional features: push, an extended card and an extension."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from contextvars import ContextVar

import httpx

from a2a_interop._kit.script import EXTENDED_SKILL, Script, describe_extensions
from a2a_interop._reference.server.agent import Agent, Request
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import VERSION_HEADER, ErrorCode, extensions_header

_WEBHOOK_SECONDS = 10
_extensions: ContextVar[tuple[str, ...]] = ContextVar("extensions", default=())


def note_extensions(headers: Mapping[str, str]) -> None:
    """Called by a binding with each request's headers, before the agent sees the request."""
    header = extensions_header(headers.get(VERSION_HEADER.lower()))
    requested = headers.get(header.lower(), "")
    _extensions.set(tuple(uri.strip() for uri in requested.split(",")))


class FullAgent(Agent):
    """It posts to any webhook that it is given, so only the harness may be its caller."""

    def __init__(self, card: Json, script: Script) -> None:
        super().__init__(card, script)
        self._deliveries: list[asyncio.Task[None]] = []

    async def close(self) -> None:
        running = [*self._deliveries, *(task.work for task in self._tasks.values() if task.work)]
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    def _start(self, request: Request) -> Task:
        configuration = as_object(request.params.get("configuration"))
        if config := as_object(configuration.get("taskPushNotificationConfig")):
            self._require("pushNotifications", ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED)
        task = super()._start(request)
        if config:
            config = {"id": new_id()} | config | {"taskId": task.id}
            task.push_configs[config["id"]] = config
        if declares(self.card, "pushNotifications"):
            self._deliveries.append(asyncio.create_task(self._deliver(task, task.follow())))
        return task

    async def _deliver(self, task: Task, events: AsyncIterator[Json]) -> None:
        async for event in events:
            for config in list(task.push_configs.values()):
                with suppress(httpx.HTTPError):
                    await self._notify(config, event)

    async def _notify(self, config: Json, event: Json) -> httpx.Response:
        headers = {"Content-Type": "application/a2a+json"}
        if token := config.get("token"):
            headers["X-A2A-Notification-Token"] = token
        if credentials := as_object(config.get("authentication")).get("credentials"):
            headers["Authorization"] = f"{config['authentication'].get('scheme')} {credentials}"
        # The harness's webhooks are plain HTTP on this machine, so they need no roots or proxy.
        async with httpx.AsyncClient(
            verify=False, trust_env=False, timeout=_WEBHOOK_SECONDS
        ) as http:
            return await http.post(config["url"], json=event, headers=headers)

    def _attachments(self, parts: list[Json]) -> list[str]:
        return [*super()._attachments(parts), *describe_extensions(_extensions.get())]

    def _extended_card(self, request: Request) -> Json:
        card = super()._extended_card(request)
        return card | {"skills": [*card["skills"], EXTENDED_SKILL]}
