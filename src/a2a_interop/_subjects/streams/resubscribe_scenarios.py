"""A client's stream is cut, and it subscribes to the task again."""

import asyncio
from dataclasses import dataclass

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import Blocked
from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._gateway.listener import Ingress, replaying
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._peers.running_task import RunningTask
from a2a_interop._subjects.calls.scenarios import OperationCall, operate, over_each_binding, send
from a2a_interop._waiting import wait_for_event
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import recognise
from a2a_interop._wire.protocol import Binding, Operation

_SILENT_SUBSCRIPTION_SECONDS = 3


class _Cut(Exception):
    pass


def _cutting_once(task: RunningTask) -> Ingress:
    """Cuts the first stream after one event, and releases the task once it has a subscriber."""

    async def intercept(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        asked = Exchange(request.method, str(request.url), request_body=await request.body())
        operation = outcome.operation if (outcome := recognise(asked)) else None
        has_event, body = asyncio.Event(), b""

        async def watch(message: Message) -> None:
            nonlocal body
            await send(message)
            if has_event.is_set():
                return
            body += message.get("body", b"").replace(b"\r", b"")
            if b"\n\n" in body.partition(b"data:")[2]:
                has_event.set()
                if operation is Operation.STREAM:
                    raise _Cut("the gateway cut this stream on purpose")

        async def release() -> None:
            # In 0.3 a subscription need not open with the task, and so may be silent.
            await wait_for_event(has_event, _SILENT_SUBSCRIPTION_SECONDS)
            await task.release()

        # A client may fall back to a blocking call, which would wait for the release.
        if operation is Operation.SEND:
            await task.release()
        serving = app(scope, replaying(asked.request_body, receive), watch)
        await (asyncio.gather(serving, release()) if operation is Operation.SUBSCRIBE else serving)

    return as_ingress(intercept)


@dataclass(frozen=True)
class Resumed:
    cut: Call
    subscribed: OperationCall | None = None
    """None if the client resumed by itself."""


async def _resumed(pair: Pair, binding: Binding) -> Resumed:
    task = RunningTask(pair.deployment)
    ingress = [_cutting_once(task)]
    cut = await send(pair, task.prompt, ingress=ingress, streaming=True, binding=binding)
    if any(sent.operation is Operation.SEND for sent in cut.sends):
        raise Blocked("the client sent a blocking call, so there was no stream", by="call/method")
    if cut.is_answered:
        return Resumed(cut)
    reply = cut.sends[0].reply if cut.sends else None
    if not (reply and reply.task_id):
        await task.release()
        raise Blocked(f"no task's stream began: {cut.received.describe()}", by="call/answer")
    ids = {"task_id": reply.task_id, "context_id": reply.context_id}
    subscribed = await operate(pair, "subscribe", ingress, streaming=True, binding=binding, **ids)
    await task.release()
    return Resumed(cut, subscribed)


# The gateway cannot see the events of a gRPC stream, and so cannot cut one between two of them.
RESUMED = over_each_binding(_resumed, "subscribe", "streaming")[:2]
