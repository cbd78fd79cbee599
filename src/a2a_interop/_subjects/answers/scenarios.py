"""The user's further prompts, and the answers that checks read."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from functools import partial

from a2a_interop._config import Prompt
from a2a_interop._core import (
    ANY_AGENT,
    OPEN_INTERFACE,
    Blocked,
    Disturbed,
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
    first_turns,
    preferred_endpoint,
    turn_of,
)
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._wire.protocol import Operation


async def _further_prompt(agent: Agent, number: int) -> Observation[Sequence[AnsweredPrompt]]:
    prompt, case, endpoint = agent.target.prompts[number - 1], f"prompt {number}", None
    try:
        endpoint = await preferred_endpoint(agent)
        outcome = await endpoint.call(Operation.SEND, endpoint.message(prompt.text), only_once=True)
        turn = await turn_of(endpoint, "blocking", prompt, outcome)
        return endpoint.observed((outcome.succeeded and why_unreadable(outcome)) or [turn], case)
    except (Blocked, Disturbed) as cause:
        return endpoint.observed(cause, case) if endpoint else Observation(cause, case)


def _further_prompts(is_wanted: Callable[[Prompt], bool]) -> Scenario[Sequence[AnsweredPrompt]]:
    async def play(agent: Agent) -> AsyncIterator[Observation[Sequence[AnsweredPrompt]]]:
        for number, prompt in enumerate(agent.target.prompts[1:], start=2):
            seen = await agent.once(number, partial(_further_prompt, agent, number))
            if is_wanted(prompt):
                yield seen

    return Scenario(play, ANY_AGENT, order=Order.FIRST, is_played_once=True)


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
