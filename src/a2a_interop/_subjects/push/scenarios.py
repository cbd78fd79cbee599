"""One push config on a task that will not change, and one whose webhook we listen at."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from a2a_interop._core import OPEN_INTERFACE, Blocked, Unsupported, scenario
from a2a_interop._gateway.listener import open_listener
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.running_task import RunningTask
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import first_task
from a2a_interop._subjects.calls.scenarios import OperationCall, over_each_binding
from a2a_interop._subjects.tasks.running_task_scenarios import is_under_way, start
from a2a_interop._waiting import wait_for_event
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_text, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, Operation
from a2a_interop._wire.reply import settles

WEBHOOK = "https://webhook.a2a-interop.invalid/"
"""No name under .invalid ever resolves (RFC 6761), so the agent can dial nobody."""
_PUSH_PATIENCE = 5.0
"""From the tool's call, which is the task's last step."""


def new_config(task_id: str) -> Json:
    return {"taskId": task_id, "id": unknown_id(), "url": WEBHOOK}


@dataclass
class ConfigLife:
    created: Outcome
    has_task: bool
    steps: dict[str, Outcome] = field(default_factory=dict)


async def kept_task(endpoint: Endpoint) -> str | None:
    """The id of a task of ours that has settled, and that the agent still has."""
    with suppress(Blocked):
        turn = await first_task(endpoint)
        if turn.stored and turn.stored.succeeded:
            return turn.reply.task_id
    return None


@scenario(OPEN_INTERFACE)
async def config_life(endpoint: Endpoint) -> ConfigLife:
    if not endpoint.declares("pushNotifications"):
        raise Unsupported("the card does not declare push notifications")
    task_id = await kept_task(endpoint)
    config = new_config(task_id or unknown_id())
    seen = ConfigLife(await endpoint.call(Operation.CREATE_PUSH, config), task_id is not None)
    if seen.created.succeeded:
        task = {"taskId": config["taskId"]}
        ours = task | {"id": as_text(seen.created.result.get("id")) or config["id"]}
        for name, operation, params in (
            ("get", Operation.GET_PUSH, ours),
            ("list", Operation.LIST_PUSH, task),
            ("get unknown", Operation.GET_PUSH, task | {"id": unknown_id()}),
            ("delete", Operation.DELETE_PUSH, ours),
            ("get deleted", Operation.GET_PUSH, ours),
            ("delete again", Operation.DELETE_PUSH, ours),
        ):
            if endpoint.client.offers(operation):
                seen.steps[name] = await endpoint.call(operation, params)
    return seen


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
        if settles(object_in(await Request(scope, receive).body()), is_first=False):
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
