"""Ordinary calls, blocking and streaming."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from a2a_interop._core import ANY_PAIR, SCRIPTED_PAIR, Order, Scenario, scenario
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._stacks.manifest import Feature

_WARM_CALLS = 3
_Seen = TypeVar("_Seen")


def in_both_modes(
    play: Callable[[Pair, bool], Coroutine[Any, Any, _Seen]], *features: Feature
) -> list[Scenario[_Seen]]:
    return [
        Scenario(lambda pair: play(pair, False), SCRIPTED_PAIR, "blocking", features),
        Scenario(
            lambda pair: play(pair, True), SCRIPTED_PAIR, "streaming", ("streaming", *features)
        ),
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
