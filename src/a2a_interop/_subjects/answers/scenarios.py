"""The user's further prompts, and the first one again and again."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from a2a_interop._config import Prompt
from a2a_interop._core import (
    ANY_AGENT,
    OPEN_INTERFACE,
    Blocked,
    NotApplicable,
    Observation,
    Order,
    Scenario,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import target_of_server
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.prompts import (
    AnsweredPrompt,
    first_turn,
    first_turns,
    preferred_endpoint,
    turn_of,
)
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._waiting import now
from a2a_interop._wire.protocol import Operation


async def _further_prompt(agent: Agent, number: int) -> Observation[Sequence[AnsweredPrompt]]:
    prompt, case, endpoint = agent.target.prompts[number - 1], f"prompt {number}", None
    try:
        endpoint = await preferred_endpoint(agent)
        outcome = await endpoint.call(Operation.SEND, endpoint.message(prompt.text))
        turn = await turn_of(endpoint, "blocking", prompt, outcome)
        return endpoint.observed((outcome.succeeded and why_unreadable(outcome)) or [turn], case)
    except Blocked as cause:
        return endpoint.observed(cause, case) if endpoint else Observation(cause, case)


def _further_prompts(is_wanted: Callable[[Prompt], bool]) -> Scenario[Sequence[AnsweredPrompt]]:
    async def play(agent: Agent) -> AsyncIterator[Observation[Sequence[AnsweredPrompt]]]:
        for number, prompt in enumerate(agent.target.prompts[1:], start=2):
            seen = await agent.once(number, partial(_further_prompt, agent, number))
            if is_wanted(prompt):
                yield seen

    return Scenario(play, ANY_AGENT, order=Order.FIRST)


FURTHER_PROMPTS = _further_prompts(lambda prompt: True)
FIRST_ANSWERS = [first_turns, FURTHER_PROMPTS]
EXPECTED_ANSWERS = [
    replace(
        first_turns,
        play=first_turns,
        when=lambda cell: target_of_server(cell.server.stack).prompts[0].has_expectation,
    ),
    _further_prompts(lambda prompt: prompt.has_expectation),
]


@scenario(OPEN_INTERFACE)
async def streamed_answers(endpoint: Endpoint) -> Sequence[AnsweredPrompt]:
    if not endpoint.declares("streaming"):
        raise NotApplicable
    return await first_turns(endpoint)


@dataclass(frozen=True)
class Repeats:
    wanted: int
    calls: list[tuple[float, AnsweredPrompt]]
    """With the seconds that each took, the cold one first."""


@scenario(ANY_AGENT, when=lambda cell: target_of_server(cell.server.stack).repeat, order=Order.LAST)
async def repeats(agent: Agent) -> AsyncIterator[Observation[Repeats]]:
    """Last, so that no other request of ours slows the calls that are timed."""
    endpoint = await preferred_endpoint(agent)
    if endpoint.first is None:
        yield endpoint.observed(Blocked("--repeat needs messages; raise --max-messages"))
        return
    cold = AnsweredPrompt("first", endpoint.prompt, endpoint.first, None)
    with suppress(Blocked):
        cold = await first_turn(endpoint)
    seen = Repeats(agent.target.repeat or 0, [(endpoint.first.exchange.seconds, cold)])
    # Now, so that the calls made so far count if the deadline cuts the rest short.
    yield endpoint.observed(seen)
    with suppress(Blocked):
        while len(seen.calls) < seen.wanted:
            started, turn = now(), await _call_once_more(endpoint)
            seen.calls.append((now() - started, turn))


async def _call_once_more(endpoint: Endpoint) -> AnsweredPrompt:
    """Never retried, since each failure counts against availability."""
    outcome = await endpoint.attempt(Operation.SEND, endpoint.message(), endpoint.client)
    if outcome.reply.is_settled:
        return AnsweredPrompt("repeated", endpoint.prompt, outcome, None)
    return await turn_of(endpoint, "repeated", endpoint.prompt, outcome)
