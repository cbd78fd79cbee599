"""The user's prompts, each sent as often as the user said, and the answers that checks read."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from a2a_interop._config import Prompt
from a2a_interop._core import (
    ANY_AGENT,
    OPEN_INTERFACE,
    Blocked,
    Disturbed,
    NotApplicable,
    Observation,
    Order,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.prompts import (
    first_turns,
    has_succeeded,
    preferred_endpoint,
    turn_of,
)
from a2a_interop._subjects.calls.readability import require_readable
from a2a_interop._subjects.calls.turns import later_turns
from a2a_interop._wire.protocol import Operation
from a2a_interop._wire.provider_errors import is_provider_error


@dataclass(frozen=True)
class Tries:
    """What came of sending one prompt."""

    prompt: Prompt
    turns: Sequence[AnsweredPrompt]
    obstacle: Blocked | Disturbed | None = None
    """Why there are fewer turns than were wanted."""
    only_ever_asks: bool = False
    """The agent asks back so often in a row that it is no accident."""


async def blocking_turn(
    endpoint: Endpoint, prompt: Prompt, *, only_once: bool = False
) -> AnsweredPrompt:
    """In a new context. Whatever the agent replies, it is not asked again."""
    params = endpoint.message(prompt.text)
    outcome = await endpoint.persist(Operation.SEND, params, endpoint.client, only_once=only_once)
    endpoint.outcomes.append(outcome)
    require_readable(outcome)
    return await turn_of(endpoint, "blocking", prompt, outcome)


async def _send(endpoint: Endpoint, prompt: Prompt) -> Tries:
    """Side by side, so that a slow agent ends in time."""
    turns: list[AnsweredPrompt] = []
    obstacles: list[Blocked | Disturbed] = []
    times = prompt.repeat or 1

    async def try_once() -> None:
        try:
            turns.append(await blocking_turn(endpoint, prompt, only_once=times == 1))
        except (Blocked, Disturbed) as cause:
            obstacles.append(cause)

    # A prompt that is sent once starts no task, which would cost it its turn at the cap.
    await (try_once() if times == 1 else asyncio.gather(*(try_once() for _ in range(times))))
    return Tries(prompt, turns, next(iter(obstacles), None))


async def each_prompt(
    agent: Agent,
) -> AsyncIterator[tuple[Endpoint | None, Tries, Callable[[Any], Observation[Any]]]]:
    """The further prompts, and the first if it has `repeat`. Reading it again sends nothing."""
    for number, prompt in enumerate(agent.target.prompts, start=1):
        if number == 1 and not prompt.repeat:
            continue
        case = f"prompt {number}"
        try:
            endpoint = await preferred_endpoint(agent)
        except (Blocked, Disturbed) as cause:
            yield None, Tries(prompt, [], cause), partial(Observation, case=case)
        else:
            tries = await agent.once(number, partial(_send, endpoint, prompt))
            yield endpoint, tries, partial(endpoint.observed, case=case)


def _is_sound(turn: AnsweredPrompt) -> bool:
    has_answer = turn.reply.carrier is not None and not is_provider_error(turn.reply.answer)
    return has_succeeded(turn) and has_answer


@scenario(ANY_AGENT, order=Order.FIRST, is_played_once=True)
async def further_prompts(agent: Agent) -> AsyncIterator[Observation[Sequence[AnsweredPrompt]]]:
    """One reply stands for a repeated prompt, since its rate says how often it goes wrong."""
    async for _, tries, observed in each_prompt(agent):
        best = sorted(tries.turns, key=_is_sound, reverse=True)[:1]
        yield observed(tries.obstacle if tries.obstacle and not best else best)


FIRST_ANSWERS = [first_turns, further_prompts, later_turns]


@scenario(OPEN_INTERFACE)
async def streamed_answers(endpoint: Endpoint) -> Sequence[AnsweredPrompt]:
    if not endpoint.declares("streaming"):
        raise NotApplicable
    return await first_turns(endpoint)
