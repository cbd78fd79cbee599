"""Conversations of several turns, failures, and calls that overlap."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._core import SCRIPTED_PAIR, scenario
from a2a_interop._core.cells import against_reference, in_real_pairs
from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._gateway.listener import Ingress
from a2a_interop._peers.pair import Call, Pair, converse, text_message
from a2a_interop._peers.running_task import PATIENCE, new_key
from a2a_interop._subjects.calls.scenarios import (
    converse_in,
    in_both_modes,
    over_each_binding,
    require_plain_call,
)
from a2a_interop._wire.protocol import Binding

_AT_ONCE = 3


@dataclass(frozen=True)
class Failure:
    call: Call
    secret: str
    """It is in the exception's text, and nowhere else."""


@scenario(SCRIPTED_PAIR, features=("memory",), when=in_real_pairs)
async def remembering(pair: Pair) -> list[Call]:
    await require_plain_call(pair)
    return await converse_in(pair, [f"plain {new_key()}", f"recall {new_key()}"])


@scenario(SCRIPTED_PAIR, when=against_reference)
async def new_context(pair: Pair) -> Call:
    await require_plain_call(pair)
    return await pair.call("recall")


async def _questioned(pair: Pair, binding: Binding) -> list[Call]:
    return await converse_in(pair, [f"question {new_key()}", f"plain {new_key()}"], binding=binding)


async def _failing(pair: Pair, streaming: bool) -> Failure:
    await require_plain_call(pair, streaming=streaming)
    call = await pair.call("fail", streaming=streaming)
    return Failure(call, pair.script.code(pair.script.turn([call.prompt]).argument))


def _all_together(count: int) -> Ingress:
    """Keeps messages back until all have come, so that they reach the server at once."""
    barrier = asyncio.Barrier(count)

    async def keep_back(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "POST":
            with suppress(TimeoutError, asyncio.BrokenBarrierError):
                await asyncio.wait_for(barrier.wait(), PATIENCE)
            await barrier.abort()
        await app(scope, receive, send)

    return as_ingress(keep_back)


@scenario(SCRIPTED_PAIR, when=against_reference)
async def overlapping(pair: Pair) -> list[Call]:
    await require_plain_call(pair)
    server, prompts = pair.server, [f"plain {new_key()}" for _ in range(_AT_ONCE)]
    async with server.in_use, server.front.watch(_all_together(_AT_ONCE)) as exchanges:
        conversations = await asyncio.gather(
            *(
                converse(pair.driver, pair.client, server.url, [message], **server.call_settings)
                for message in map(text_message, prompts)
            )
        )
    pair.deployment.require_alive()
    return [
        Call(exchanges, prompt, False, pair.script.answer([prompt]), turns[0])
        for prompt, turns in zip(prompts, conversations, strict=True)
    ]


QUESTIONED = over_each_binding(_questioned, "input-required")
FAILING = in_both_modes(_failing)
