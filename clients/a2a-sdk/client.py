"""Calls an agent with a2a-sdk's own client, and reports the events that it hands over."""

import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import grpc
import httpx
from a2a.client import A2ACardResolver, Client, ClientCallContext, ClientConfig, create_client
from a2a.client.service_parameters import ServiceParametersFactory, with_a2a_extensions
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    GetExtendedAgentCardRequest,
    GetTaskRequest,
    Message,
    Role,
    SendMessageRequest,
    SubscribeToTaskRequest,
    TaskState,
)
from google.protobuf.json_format import MessageToDict, ParseDict
from remedies import keeping_the_body, naming_the_address

from kit.driving import Call, Json, Seen, Send, call_handler, drive, operation_handler

WAITING = (TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED)
# Given no HTTP client, the SDK makes a bare one, which has httpx's own timeout.
SDK_TIMEOUT = httpx.Timeout(5)


@asynccontextmanager
async def open_client(call: Call) -> AsyncIterator[Client]:
    async with call.http_client(SDK_TIMEOUT) as http, AsyncExitStack() as around:
        if call.options.get("timeout") and call.default_timeout:
            # remedy: timeout
            # http is the httpx.AsyncClient that you pass as ClientConfig(httpx_client=http).
            http.timeout = httpx.Timeout(120, connect=5)
            # end of remedy
        if call.options.get("name_address"):
            around.enter_context(naming_the_address())
        if call.options.get("read_body"):
            around.enter_context(keeping_the_body())
        card: AgentCard = await A2ACardResolver(http, call.card_url, "").get_agent_card()
        if call.options.get("rewrite_card"):
            trusted_url = call.url
            # remedy: rewrite-card
            for interface in card.supported_interfaces:
                if interface.protocol_binding != "GRPC":
                    interface.url = trusted_url
            # end of remedy
        config = ClientConfig(
            httpx_client=http,
            grpc_channel_factory=grpc.aio.insecure_channel,
            streaming=call.streaming,
            supported_protocol_bindings=[call.binding],
        )
        async with await create_client(card, config) as client:
            yield client


def request_with(content: Json) -> SendMessageRequest:
    message = Message(message_id=str(uuid.uuid4()), role=Role.ROLE_USER)
    return SendMessageRequest(message=ParseDict(content, message))


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    parameters = ServiceParametersFactory.create([with_a2a_extensions(call.extensions)])
    context = ClientCallContext(service_parameters=parameters)
    # The SDK keeps no conversation, so its caller carries the ids from turn to turn.
    ids = Message()
    async with open_client(call) as client:

        async def send(content: Json, seen: Seen) -> None:
            request = request_with(content)
            request.message.MergeFrom(ids)
            async for event in client.send_message(request, context=context):
                seen.event(MessageToDict(event))
                if event.HasField("message"):
                    ids.context_id, ids.task_id = event.message.context_id, ""
                elif event.HasField("task"):
                    ids.context_id = event.task.context_id
                    ids.task_id = event.task.id if event.task.status.state in WAITING else ""
                elif event.HasField("status_update"):
                    update = event.status_update
                    ids.task_id = update.task_id if update.status.state in WAITING else ""

        yield send


async def start(call: Call, seen: Seen) -> None:
    request = request_with(call.messages[0])
    request.configuration.return_immediately = True
    if call.push:
        ParseDict(call.push, request.configuration.task_push_notification_config)
    async with open_client(call) as client:
        async for event in client.send_message(request):
            seen.event(MessageToDict(event))


async def get(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        task = await client.get_task(GetTaskRequest(id=call.task_id))
        seen.event({"task": MessageToDict(task)})


async def cancel(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        task = await client.cancel_task(CancelTaskRequest(id=call.task_id))
        seen.event({"task": MessageToDict(task)})


async def subscribe(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        async for event in client.subscribe(SubscribeToTaskRequest(id=call.task_id)):
            seen.event(MessageToDict(event))


async def extended_card(call: Call, seen: Seen) -> None:
    async with open_client(call) as client:
        card = await client.get_extended_agent_card(GetExtendedAgentCardRequest())
        seen.card(MessageToDict(card))


operations = (start, get, cancel, subscribe, extended_card)
handlers = {operation.__name__: operation_handler(operation) for operation in operations}
drive("a2a-sdk", ["a2a-sdk"], {"call": call_handler(connect), **handlers})
