"""A client gives a webhook with its message, and we listen there."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from a2a_interop._gateway.listener import open_listener
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.running_task import RunningTask
from a2a_interop._subjects.calls.driver_operations import OperationCall, over_each_binding
from a2a_interop._subjects.tasks.running_task_scenarios import is_under_way, start
from a2a_interop._waiting import wait_for_event
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.protocol import Binding
from a2a_interop._wire.reply import settles

_PUSH_PATIENCE = 5.0
"""From the tool's call, which is the task's last step."""


@dataclass(frozen=True)
class Pushed:
    started: OperationCall
    deliveries: list[Exchange]
    token: str
    authorization: str
    version: str
    """The protocol version that the config was sent in."""


async def _pushed(pair: Pair, binding: Binding) -> Pushed:
    task, has_ended = RunningTask(pair.deployment), asyncio.Event()
    token, credentials = secrets.token_hex(), secrets.token_hex()

    async def receive_notification(scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ValueError, RecursionError):
            if settles(await Request(scope, receive).json(), is_first=False):
                has_ended.set()
        await JSONResponse({})(scope, receive, send)

    async with open_listener() as webhook, webhook.watch() as deliveries:
        webhook.upstream = receive_notification
        host = await pair.runtime.expose(webhook.port)
        config = {
            "url": f"http://{host}:{webhook.port}/notifications",
            "token": token,
            "authentication": {"scheme": "Bearer", "credentials": credentials},
        }
        started = await start(pair, binding, task, push=config)
        if is_under_way(started):
            await task.finish()
            await wait_for_event(has_ended, _PUSH_PATIENCE)
        else:
            await task.release()
    shared = set(pair.client.protocols) & set(pair.server.variant.protocols)
    version = started.sends[0].dialect.version if started.sends else max(shared)
    return Pushed(started, deliveries, token, f"Bearer {credentials}", version)


PUSHED = over_each_binding(_pushed, "push")
