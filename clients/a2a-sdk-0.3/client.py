"""Calls an agent with the client of a2a-sdk 0.3, and reports the events that it hands over."""

import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import grpc
import httpx
from a2a.client import A2ACardResolver, BaseClient, Client, ClientConfig, ClientEvent, ClientFactory
from a2a.types import (
    Message,
    PushNotificationAuthenticationInfo,
    PushNotificationConfig,
    Role,
    TaskIdParams,
    TaskQueryParams,
    TaskState,
)
from events import event_to_json
from parts import part_from_json
from remedies import naming_the_address, raise_rpc_error

from kit.driving import Call, Json, Seen, Send, call_handler, drive, operation_handler

WAITING = (TaskState.input_required, TaskState.auth_required)
# Given no HTTP client, the SDK makes a bare one, which has httpx's own timeout.
SDK_TIMEOUT = httpx.Timeout(5)


@asynccontextmanager
async def open_client(call: Call, **settings: Any) -> AsyncIterator[Client]:
    async with call.http_client(SDK_TIMEOUT) as http, AsyncExitStack() as around:
        if call.options.get("timeout") and call.default_timeout:
            # remedy: timeout
            # http is the httpx.AsyncClient that you pass as ClientConfig(httpx_client=http).
            http.timeout = httpx.Timeout(120, connect=5)
            # end of remedy
        if call.options.get("name_address"):
            around.enter_context(naming_the_address())
        if call.options.get("read_body"):
            # remedy: read-body
            # http is the httpx.AsyncClient that you pass as ClientConfig(httpx_client=http).
            http.event_hooks["response"].append(raise_rpc_error)
            # end of remedy
        origin, _, path = call.card_url.rpartition("/")
        card = await A2ACardResolver(http, origin, path).get_agent_card()
        if call.options.get("rewrite_card"):
            trusted_url = call.url
            # remedy: rewrite-card
            card.url, card.additional_interfaces = trusted_url, None
            # end of remedy
        config = ClientConfig(
            httpx_client=http,
            streaming=call.streaming,
            supported_transports=[call.binding],
            grpc_channel_factory=grpc.aio.insecure_channel,
            extensions=call.extensions,
            **settings,
        )
        client = ClientFactory(config).create(card)
        assert isinstance(client, BaseClient)
        async with client:
            yield client


def new_message(content: Json) -> Message:
    parts = [part_from_json(part) for part in content["parts"]]
    return Message(message_id=str(uuid.uuid4()), role=Role.user, parts=parts)


def report(event: ClientEvent | Message, seen: Seen) -> None:
    seen.event(event_to_json(event if isinstance(event, Message) else event[1] or event[0]))


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    async with open_client(call) as client:
        # The SDK keeps no conversation, so its caller carries the ids from turn to turn.
        ids: Json = {}

        async def send(content: Json, seen: Seen) -> None:
            async for event in client.send_message(new_message(content).model_copy(update=ids)):
                report(event, seen)
                if isinstance(event, Message):
                    ids.update(context_id=event.context_id, task_id=None)
                else:
                    task, _ = event
                    is_waiting = task.status.state in WAITING
                    ids.update(context_id=task.context_id, task_id=task.id if is_waiting else None)

        yield send


def push_config(push: Json) -> PushNotificationConfig:
    config = PushNotificationConfig(url=push["url"], token=push.get("token"))
    if given := push.get("authentication"):
        config.authentication = PushNotificationAuthenticationInfo(
            schemes=[given["scheme"]], credentials=given.get("credentials")
        )
    return config


async def start(call: Call, seen: Seen) -> None:
    webhooks = [push_config(call.push)] if call.push else []
    async with open_client(call, polling=True, push_notification_configs=webhooks) as client:
        async for event in client.send_message(new_message(call.messages[0])):
            report(event, seen)


async def get(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        seen.event(event_to_json(await client.get_task(TaskQueryParams(id=call.task_id))))


async def cancel(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        seen.event(event_to_json(await client.cancel_task(TaskIdParams(id=call.task_id))))


async def subscribe(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        async for event in client.resubscribe(TaskIdParams(id=call.task_id)):
            report(event, seen)


async def extended_card(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        seen.card((await client.get_card()).model_dump(mode="json", exclude_none=True))


operations = {
    each.__name__: operation_handler(each)
    for each in (start, get, cancel, subscribe, extended_card)
}
drive("a2a-sdk-0.3", ["a2a-sdk"], {"call": call_handler(connect), **operations})
