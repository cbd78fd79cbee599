"""Tasks whose model waits until the harness releases it, so that no step races a timer."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core.check import Blocked
from a2a_interop._gateway.listener import Ingress, open_listener, replaying
from a2a_interop._peers.pair import Call, Pair, text_message
from a2a_interop._subjects.calls.driver_operations import (
    PATIENCE,
    OperationCall,
    new_key,
    operate,
    over_each_binding,
)
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import recognise
from a2a_interop._wire.protocol import SETTLED_STATES, Binding, Operation
from a2a_interop._wire.reply import settles

_PUSH_PATIENCE = 5.0
# How long canceled work is given to show itself, after its twin has finished.
_STRAGGLER_SECONDS = 0.1
_SILENT_SUBSCRIPTION_SECONDS = 3
_T = TypeVar("_T")


async def _until(look: Callable[[], Awaitable[_T]], is_ready: Callable[[_T], bool]) -> _T:
    """The first sight that is ready, or the last one when patience ends."""
    end, pause = time.monotonic() + PATIENCE, 0.02
    while not is_ready(sight := await look()) and time.monotonic() < end:
        await asyncio.sleep(pause)
        pause = min(2 * pause, 1)
    return sight


@dataclass(frozen=True)
class RunningTask:
    pair: Pair
    binding: Binding
    key: str

    @property
    def prompt(self) -> str:
        return f"held {self.key}"

    @property
    def expected(self) -> str:
        return self.pair.script.answer([self.prompt])

    async def start(self, **settings: object) -> OperationCall:
        messages = [text_message(self.prompt)]
        return await operate(
            self.pair, "start", (), messages=messages, binding=self.binding, **settings
        )

    async def ask(self, operation: str, started: OperationCall) -> OperationCall:
        return await operate(self.pair, operation, (), binding=self.binding, **started.ids)

    async def reached(self, times: int = 1) -> None:
        facts = await _until(self.pair.deployment.facts, lambda f: f.held.count(self.key) >= times)
        if facts.held.count(self.key) < times:
            raise Blocked("the message never reached the server's model", by="task/polling")

    async def release(self) -> None:
        await self.pair.deployment.release(self.key)

    async def finish(self) -> None:
        """Release the model, and wait until it has called its tool."""
        await self.release()
        await _until(self.pair.deployment.facts, lambda facts: self.key in facts.tool_calls)


def is_under_way(call: OperationCall) -> bool:
    return bool(call.state and call.ids["task_id"]) and call.state not in SETTLED_STATES


@dataclass(frozen=True)
class Polled:
    started: OperationCall
    expected: str
    while_running: OperationCall | None = None
    at_the_end: OperationCall | None = None


async def _polled(pair: Pair, binding: Binding) -> Polled:
    task = RunningTask(pair, binding, new_key())
    started = await task.start()
    if not is_under_way(started):
        await task.release()
        return Polled(started, task.expected)
    while_running = await task.ask("get", started)
    await task.finish()
    last = await _until(partial(task.ask, "get", started), lambda got: not is_under_way(got))
    return Polled(started, task.expected, while_running, last)


@dataclass(frozen=True)
class Canceled:
    canceled: OperationCall
    tool_calls: int
    """Of two tasks that were released together, one of them canceled."""


async def _canceled(pair: Pair, binding: Binding) -> Canceled:
    task = RunningTask(pair, binding, new_key())
    started, twin = await task.start(), await task.start()
    for each in (started, twin):
        if not is_under_way(each):
            await task.release()
            raise Blocked(f"starting a task got {each.received.describe()}", by="task/polling")
    await task.reached(times=2)
    canceled = await task.ask("cancel", started)
    await task.finish()
    await asyncio.sleep(_STRAGGLER_SECONDS)
    return Canceled(canceled, (await pair.deployment.facts()).tool_calls.count(task.key))


class _Cut(Exception):
    pass


def _cutting_once(task: RunningTask) -> Ingress:
    """Cuts the first stream after one event, and ends the hold once a subscription has begun."""

    def wrap(app: ASGIApp) -> ASGIApp:
        async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope, receive)
            asked = Exchange(request.method, str(request.url), request_body=await request.body())
            operation = outcome.operation if (outcome := recognise(asked)) else None
            has_event, body = asyncio.Event(), b""

            async def watch(message: Message) -> None:
                nonlocal body
                await send(message)
                body += message.get("body", b"").replace(b"\r", b"")
                if b"\n\n" in body.partition(b"data:")[2]:
                    has_event.set()
                    if operation is Operation.STREAM:
                        raise _Cut("the gateway cut this stream on purpose")

            async def release() -> None:
                # In 0.3 a subscription need not open with the task, and so may be silent.
                with suppress(TimeoutError):
                    await asyncio.wait_for(has_event.wait(), _SILENT_SUBSCRIPTION_SECONDS)
                await task.release()

            # A client may fall back to a blocking call, which would wait for the release.
            if operation is Operation.SEND:
                await task.release()
            serving = app(scope, replaying(asked.request_body, receive), watch)
            await (
                asyncio.gather(serving, release()) if operation is Operation.SUBSCRIBE else serving
            )

        return middleware

    return wrap


@dataclass(frozen=True)
class Resumed:
    cut: Call
    subscribed: OperationCall | None = None
    """None if the client resumed by itself."""


async def _resumed(pair: Pair, binding: Binding) -> Resumed:
    task = RunningTask(pair, binding, new_key())
    ingress = [_cutting_once(task)]
    turns, exchanges = await pair.exchange(
        [text_message(task.prompt)], ingress, streaming=True, binding=binding
    )
    cut = Call(exchanges, task.prompt, True, task.expected, turns[0])
    if any(sent.operation is Operation.SEND for sent in cut.sends):
        raise Blocked("the client sent a blocking call, so there was no stream", by="call/method")
    if cut.is_answered:
        return Resumed(cut)
    reply = cut.sends[0].reply if cut.sends else None
    if not (reply and reply.task_id):
        await task.release()
        raise Blocked(f"no task's stream began: {turns[0].describe()}", by="call/answer")
    ids = {"task_id": reply.task_id, "context_id": reply.context_id}
    subscribed = await operate(pair, "subscribe", ingress, streaming=True, binding=binding, **ids)
    await task.release()
    return Resumed(cut, subscribed)


@dataclass(frozen=True)
class Pushed:
    started: OperationCall
    deliveries: list[Exchange]
    token: str
    authorization: str
    version: str
    """The protocol version that the config was sent in."""


async def pushed(pair: Pair, binding: Binding, patience: float = _PUSH_PATIENCE) -> Pushed:
    """`patience` counts from the tool's call, which is the task's last step."""
    task, has_ended = RunningTask(pair, binding, new_key()), asyncio.Event()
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
        started = await task.start(push=config)
        if is_under_way(started):
            await task.finish()
            await _wait_for_delivery(has_ended, patience)
        else:
            await task.release()
    shared = set(pair.client.protocols) & set(pair.site.variant.protocols)
    version = started.sends[0].dialect.version if started.sends else max(shared)
    return Pushed(started, deliveries, token, f"Bearer {credentials}", version)


async def _wait_for_delivery(has_ended: asyncio.Event, patience: float) -> None:
    """Short waits, so that time in which this process was not run counts for little."""
    for _ in range(round(patience / 0.05)):
        if has_ended.is_set():
            return
        await asyncio.sleep(0.05)


POLLED = over_each_binding(_polled, "polling")
CANCELED = over_each_binding(_canceled, "cancel")
# The gateway cannot see the events of a gRPC stream, and so cannot cut one between two of them.
RESUMED = over_each_binding(_resumed, "subscribe", "streaming")[:2]
PUSHED = over_each_binding(pushed, "push")
