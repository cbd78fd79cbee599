"""What a gateway may refuse or change: a large message, a slow reply, a task call and an error."""

import asyncio
import base64
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import ANY_PAIR, SCRIPTED_PAIR, Blocked, Cell, Scenario
from a2a_interop._gateway.ingress import as_ingress, setting_in_messages
from a2a_interop._gateway.listener import Ingress
from a2a_interop._peers.pair import Call, Pair, Traffic
from a2a_interop._platforms.real_gateways.scenarios import HOLD_SECONDS
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.scenarios import OperationCall, operate, require_plain_call, send
from a2a_interop._subjects.hosting.scenarios import (
    HostedCall,
    as_owner,
    pass_through,
    tries_the_client,
    tries_the_server,
    watching_beyond,
    without_platform,
)
from a2a_interop._waiting import wait_for_event

LARGE_MEGABYTES = 2
_TRIES = 3


def _tries_the_gateway(cell: Cell) -> bool:
    """Where no stack could change the verdict, the two references are enough."""
    return tries_the_server(cell) and tries_the_client(cell)


async def _require_a_plain_call(pair: Pair) -> None:
    await require_plain_call(without_platform(pair))
    if not (call := (await as_owner(pair)).call).is_answered:
        raise Blocked(f"a plain call got {call.received.describe()}", "platform/answer")


async def _large_message(pair: Pair) -> HostedCall:
    await _require_a_plain_call(pair)
    raw = base64.b64encode(bytes(LARGE_MEGABYTES * 750_000)).decode()
    async with watching_beyond(pair) as delivered:
        call = await send(pair, "plain large", [{"raw": raw, "mediaType": "image/png"}])
    return HostedCall(call, Traffic(delivered))


def _pausing(streaming: bool, held: asyncio.Event, ended: asyncio.Event) -> Ingress:
    """Once: before the server gets a message, or else once its stream has begun."""

    async def pause() -> None:
        if not held.is_set():
            held.set()
            await wait_for_event(ended, HOLD_SECONDS)

    async def hold(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        async def relay(message: Message) -> None:
            # On a busy machine the first piece may hold every event, so the pause is inside it.
            if (body := message.get("body")) and not held.is_set():
                half = len(body) // 2
                await send({**message, "body": body[:half], "more_body": True})
                await pause()
                message = {**message, "body": body[half:]}
            await send(message)

        is_call = scope["method"] == "POST"
        if is_call and not streaming:
            await pause()
        await app(scope, receive, relay if is_call and streaming else send)

    return as_ingress(hold)


def _noting_the_end(ended: asyncio.Event) -> Ingress:
    async def note(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        finally:
            if scope["method"] == "POST":
                ended.set()

    return as_ingress(note)


async def watch_slow_reply(pair: Pair, streaming: bool, *detour: Ingress) -> Call:
    """We make the pause, and it lasts until the gateway gives up, so no speed counts.

    A failure counts only beside a call with no pause that works. On a busy machine a short timeout
    may cut that one too, so both are tried again.
    """
    await require_plain_call(without_platform(pair), streaming=streaming)
    for _ in range(_TRIES):
        held, ended = asyncio.Event(), asyncio.Event()
        before, beyond = [_noting_the_end(ended), *detour], [_pausing(streaming, held, ended)]
        call = (await pass_through(pair, streaming=streaming, before=before, beyond=beyond)).call
        if call.is_answered and held.is_set():
            return call
        if held.is_set() and (await pass_through(pair, streaming=streaming)).call.is_answered:
            return call
    got = call.received.describe()
    raise Blocked(f"the call got {got}, and our pause was not the cause", "platform/answer")


@dataclass(frozen=True)
class FetchedTask:
    task_id: str
    fetched: OperationCall
    delivered: Traffic


async def _task_call(pair: Pair) -> Call:
    """Of the script's behaviours, `chunks` makes a task on every stack."""
    is_hosted = pair.server.variant.platform
    if not pair.server.variant.stack.manifest.scripted:
        # Messages to a user's agent cost money, so it gets no further one.
        return (await as_owner(pair)).call if is_hosted else await pair.control()
    async with watching_beyond(pair) if is_hosted else nullcontext():
        return await pair.call("chunks")


async def _fetched_task(pair: Pair) -> FetchedTask:
    await _require_a_plain_call(pair)
    bare = without_platform(pair)
    if not (control := (await _task_call(bare)).received.reply.task_id):
        raise Blocked("the agent answered with a message, so there is no task to fetch")
    if not (await operate(bare, "get", task_id=control)).state:
        raise Blocked("GetTask gives no task without the gateway either", "task/retrievable")
    call = await _task_call(pair)
    if not (task_id := call.received.reply.task_id):
        raise Blocked(f"the call made no task: it got {call.received.describe()}")
    async with watching_beyond(pair) as delivered:
        fetched = await operate(pair, "get", task_id=task_id)
    return FetchedTask(task_id, fetched, Traffic(delivered))


@dataclass(frozen=True)
class Refusal:
    """A request that the server must refuse, on each side of the gateway."""

    at_client: Traffic
    at_server: Traffic


async def _refused_message(pair: Pair) -> Refusal:
    await _require_a_plain_call(pair)
    # No driver can be asked to send such a message.
    hosted_call = await pass_through(pair, before=[setting_in_messages("taskId", unknown_id)])
    return Refusal(hosted_call.call, hosted_call.delivered)


async def _refused_subscription(pair: Pair) -> Refusal:
    await _require_a_plain_call(pair)
    async with watching_beyond(pair) as delivered:
        call = await operate(pair, "subscribe", task_id=unknown_id())
    return Refusal(call, Traffic(delivered))


LARGE_MESSAGE = Scenario(_large_message, SCRIPTED_PAIR, when=_tries_the_gateway)
SLOW_REPLIES = [
    Scenario(
        partial(watch_slow_reply, streaming=streaming), SCRIPTED_PAIR, case, when=_tries_the_gateway
    )
    for case, streaming in (("blocking", False), ("streaming", True))
]
FETCHED_TASK = Scenario(_fetched_task, ANY_PAIR, when=tries_the_server)
REFUSED = [
    Scenario(_refused_message, SCRIPTED_PAIR, "message", when=_tries_the_gateway),
    Scenario(_refused_subscription, SCRIPTED_PAIR, "subscription", when=_tries_the_gateway),
]
