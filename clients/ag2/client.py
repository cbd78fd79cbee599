"""Calls an agent through AG2's A2AConfig, and reports the reply's body."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial

import httpx
from a2a.client import A2ACardResolver
from a2a.client.interceptors import AfterArgs, BeforeArgs, ClientCallInterceptor
from a2a.types import Task
from ag2 import Agent
from ag2.a2a import A2AConfig
from ag2.a2a.events import A2ATaskSnapshot
from ag2.a2a.push import A2APushAuthentication, A2APushConfig, create_push_notification_config
from ag2.a2a.tasks import cancel_task, get_task
from ag2.a2a.transports import TransportName
from ag2.stream import MemoryStream
from conversation import Conversation
from google.protobuf.json_format import MessageToDict

from kit.driving import Call, Json, Seen, Send, call_handler, drive, operation_handler, text_of

OTHER_TRANSPORTS: dict[str, TransportName] = {"HTTP+JSON": "rest", "GRPC": "grpc"}


# remedy: blocking
class Blocking(ClientCallInterceptor):
    """The server replies once the task has settled, so no poll sees it at work."""

    async def before(self, args: BeforeArgs) -> None:
        if args.method == "send_message":
            args.input.configuration.return_immediately = False

    async def after(self, args: AfterArgs) -> None:
        pass


# end of remedy


async def configure(call: Call) -> A2AConfig:
    # AG2 leaves three members of its own protocol class unimplemented.
    config = A2AConfig(  # type: ignore[abstract]
        card_url=call.url,
        prefer=OTHER_TRANSPORTS.get(call.binding),
        streaming=call.streaming,
        extensions=call.extensions,
    )
    config = config.copy(httpx_client_factory=partial(call.http_client, config.timeout))
    if call.options.get("prefer") and not config.prefer:
        # remedy: prefer
        config = config.copy(prefer="jsonrpc")
        # end of remedy
    if call.options.get("card"):
        async with call.http_client(config.timeout) as http:
            config = await with_card(config, http, call.card_url, call.options)
    return config


async def with_card(
    config: A2AConfig, http: httpx.AsyncClient, card_url: str, options: Json
) -> A2AConfig:
    # remedy: card, rewrite-card, advertised-extensions
    card = await A2ACardResolver(http, card_url, agent_card_path="").get_agent_card()
    config = config.copy(preset_card=card)
    # end of remedy
    if options.get("rewrite_card"):
        # remedy: rewrite-card
        for interface in card.supported_interfaces:
            if interface.protocol_binding != "GRPC":
                interface.url = config.card_url
        # end of remedy
    if options.get("advertised_extensions"):
        # remedy: advertised-extensions
        advertised = {extension.uri for extension in card.capabilities.extensions}
        config = config.copy(extensions=[uri for uri in config.extensions if uri in advertised])
        # end of remedy
    return config


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    config = await configure(call)
    if call.options.get("blocking"):
        # remedy: blocking
        config = config.copy(interceptors=[Blocking()])
        # end of remedy
    reads_task = call.options.get("read_task", False)
    with closing(Conversation(config, reads_task=reads_task)) as conversation:
        yield conversation.send


def report(task: Task, seen: Seen) -> None:
    seen.event({"task": MessageToDict(task)})


async def start(call: Call, seen: Seen) -> None:
    """`ask` polls until the task settles, so it is left once the stream has shown the task."""
    config, stream = await configure(call), MemoryStream()
    started: asyncio.Future[Task] = asyncio.Future()

    async def notice(snapshot: A2ATaskSnapshot) -> None:
        started.set_result(snapshot.task)
        asking.cancel()

    stream.where(A2ATaskSnapshot).subscribe(notice)
    asking = asyncio.create_task(
        Agent("caller", config=config).ask(text_of(call.messages[0]), stream=stream)
    )
    await asyncio.wait([asking])
    if not started.done():
        seen.answer(asking.result().body or "")
        return
    report(started.result(), seen)
    if call.push:
        await create_push_notification_config(config, started.result().id, push_config(call.push))


def push_config(push: Json) -> A2APushConfig:
    given = push.get("authentication")
    authentication = A2APushAuthentication(**given) if given else None
    return A2APushConfig(url=push["url"], token=push.get("token"), authentication=authentication)


async def get(call: Call, seen: Seen) -> None:
    report(await get_task(await configure(call), call.task_id), seen)


async def cancel(call: Call, seen: Seen) -> None:
    report(await cancel_task(await configure(call), call.task_id), seen)


operations = {each.__name__: operation_handler(each) for each in (start, get, cancel)}
drive("ag2", ["ag2", "a2a-sdk"], {"call": call_handler(connect), **operations})
