"""A client's ordinary calls, its conversations and its single operations, over each binding."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from a2a_interop._core import ANY_PAIR, SCRIPTED_PAIR, Blocked, Need, Order, Scenario, scenario
from a2a_interop._core.cells import for_each_sdk, in_real_pairs
from a2a_interop._drivers.messages import Received
from a2a_interop._gateway.listener import Ingress
from a2a_interop._peers.pair import (
    DRIVER_GRACE,
    Call,
    Pair,
    Traffic,
    text_message,
    usual_parameters,
)
from a2a_interop._stacks.manifest import Feature
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Binding

_WARM_CALLS = 3
_Seen = TypeVar("_Seen")
BINDINGS = {"jsonrpc": Binding.JSONRPC, "rest": Binding.REST, "grpc": Binding.GRPC}
FEATURES: dict[Binding, tuple[Feature, ...]] = {
    Binding.JSONRPC: (),
    Binding.REST: ("rest",),
    Binding.GRPC: ("grpc",),
}


def in_both_modes(
    play: Callable[[Pair, bool], Coroutine[Any, Any, _Seen]],
    *features: Feature,
    needs: Need = SCRIPTED_PAIR,
) -> list[Scenario[_Seen]]:
    return [
        Scenario(lambda pair: play(pair, False), needs, "blocking", features),
        Scenario(lambda pair: play(pair, True), needs, "streaming", ("streaming", *features)),
    ]


@dataclass(frozen=True)
class ToolCall:
    call: Call
    narration: str
    """What the model said before it called the tool."""
    times_called: int
    """By the server's own count."""


@scenario(ANY_PAIR, order=Order.ALONE)
async def repeated_calls(pair: Pair) -> list[Call]:
    return [await pair.call() for _ in range(1 + _WARM_CALLS)]


async def _with_tool(pair: Pair, streaming: bool) -> ToolCall:
    call = await pair.call("tool", streaming=streaming)
    turn = pair.script.turn([call.prompt])
    facts = await pair.deployment.facts()
    return ToolCall(call, turn.text.strip(), facts.tool_calls.count(turn.argument))


@scenario(SCRIPTED_PAIR)
async def out_of_quota(pair: Pair) -> Call:
    call = await pair.call("quota")
    return replace(call, expected=pair.script.answer([call.prompt.replace("quota", "plain")]))


PLAIN = [
    Scenario(Pair.control, ANY_PAIR, "blocking"),
    Scenario(lambda pair: pair.call(streaming=True), ANY_PAIR, "streaming", ("streaming",)),
]
FIXED = in_both_modes(lambda pair, streaming: pair.call("fixed", streaming=streaming))
WITH_TOOL = in_both_modes(_with_tool, "tools")


def _served_over(pair: Pair, binding: Binding) -> Pair:
    twin = pair.server.grpc_twin
    return replace(pair, server=twin) if twin and binding is Binding.GRPC else pair


def over_each_binding(
    play: Callable[[Pair, Binding], Awaitable[_Seen]], *features: Feature
) -> list[Scenario[_Seen]]:
    """JSON-RPC comes first. None is played unless a plain call works over its binding."""

    def over(case: str, binding: Binding) -> Scenario[_Seen]:
        when = in_real_pairs if binding is Binding.JSONRPC else for_each_sdk

        async def guarded(pair: Pair) -> _Seen:
            await require_plain_call(pair, binding)
            return await play(_served_over(pair, binding), binding)

        return Scenario(guarded, SCRIPTED_PAIR, case, (*features, *FEATURES[binding]), when)

    return [over(case, binding) for case, binding in BINDINGS.items()]


async def plain_call(
    pair: Pair, binding: Binding = Binding.JSONRPC, *, streaming: bool = False
) -> Call:
    """Made once a cell."""
    if binding is Binding.JSONRPC and not streaming:
        return await pair.control()
    pair = _served_over(pair, binding)
    return await pair.once(
        (binding, streaming), lambda: pair.call(streaming=streaming, binding=binding)
    )


async def require_plain_call(
    pair: Pair, binding: Binding = Binding.JSONRPC, *, streaming: bool = False
) -> None:
    call = await plain_call(pair, binding, streaming=streaming)
    if not call.is_answered:
        by = "call/answer" if binding is Binding.JSONRPC else "call/binding"
        raise Blocked(f"a plain call got {call.received.describe()}", by=by)


async def converse_in(pair: Pair, prompts: Sequence[str], **settings: object) -> list[Call]:
    """One Call for each prompt that was sent. Each holds the whole conversation's traffic."""
    turns, exchanges = await pair.exchange(list(map(text_message, prompts)), (), **settings)
    streaming = bool(settings.get("streaming"))
    return [
        Call(exchanges, prompt, streaming, pair.script.answer(prompts[:count]), received)
        for count, (prompt, received) in enumerate(zip(prompts, turns, strict=False), 1)
    ]


async def send(pair: Pair, prompt: str, parts: Sequence[Json] = (), **settings: Any) -> Call:
    """One message, with `parts` after its text."""
    message = {"parts": [{"text": prompt}, *parts]}
    turns, exchanges = await pair.exchange([message], **settings)
    streaming = bool(settings.get("streaming"))
    return Call(exchanges, prompt, streaming, pair.script.answer([prompt]), turns[0])


@dataclass(frozen=True)
class OperationCall(Traffic):
    """An operation other than `call`, as the caller's code and the gateway each saw it."""

    received: Received

    @property
    def state(self) -> str:
        """Empty if the SDK raised."""
        return "" if self.received.error else self.received.reply.state

    @property
    def ids(self) -> Json:
        reply = self.received.reply
        return {"task_id": reply.task_id, "context_id": reply.context_id}


async def operate(
    pair: Pair, operation: str, ingress: Sequence[Ingress] = (), **settings: object
) -> OperationCall:
    server = pair.server
    params: Json = usual_parameters(pair.client, server.url) | server.call_settings | settings
    limit = params["deadline"] + DRIVER_GRACE
    async with server.in_use, server.front.watch(*ingress) as exchanges:
        received = await pair.driver.request(operation, params, Received, limit)
    pair.deployment.require_alive()
    return OperationCall(exchanges, received)
