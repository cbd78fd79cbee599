"""Ordinary calls, blocking and streaming."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from a2a_interop._core.scenario import Scenario
from a2a_interop._peers.pair import Call, Pair

_WARM_CALLS = 3
_Seen = TypeVar("_Seen")


def in_both_modes(play: Callable[[Pair, bool], Awaitable[_Seen]]) -> list[Scenario[_Seen]]:
    return [
        Scenario(lambda pair: play(pair, False), "blocking"),
        Scenario(lambda pair: play(pair, True), "streaming", needs=("streaming",)),
    ]


@dataclass(frozen=True)
class ToolCall:
    call: Call
    narration: str
    """What the model said before it called the tool."""
    times_called: int
    """By the server's own count."""


async def _repeated(pair: Pair) -> list[Call]:
    return [await pair.call() for _ in range(1 + _WARM_CALLS)]


async def _with_tool(pair: Pair, streaming: bool) -> ToolCall:
    call = await pair.call("tool", streaming=streaming)
    turn = pair.script.turn([call.prompt])
    facts = await pair.deployment.facts()
    return ToolCall(call, turn.text.strip(), facts.tool_calls.count(turn.argument))


async def _out_of_quota(pair: Pair) -> Call:
    call = await pair.call("quota")
    return replace(call, expected=pair.script.answer([call.prompt.replace("quota", "plain")]))


REPEATED = Scenario(_repeated, any_agent=True, timed=True)
PLAIN = [
    Scenario(Pair.control, "blocking", any_agent=True),
    Scenario(lambda pair: pair.call(streaming=True), "streaming", ("streaming",), any_agent=True),
]
FIXED = in_both_modes(lambda pair, streaming: pair.call("fixed", streaming=streaming))
WITH_TOOL = in_both_modes(_with_tool)
OUT_OF_QUOTA = Scenario(_out_of_quota)
