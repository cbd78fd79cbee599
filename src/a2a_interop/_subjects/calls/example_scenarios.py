"""The examples of the card's skills, which reach states that a greeting does not."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from functools import partial
from itertools import chain, zip_longest

from a2a_interop._config import Prompt
from a2a_interop._core import (
    EXAMPLES,
    Blocked,
    Disturbed,
    Observation,
    Order,
    Unsupported,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._subjects.calls.prompts import preferred_endpoint
from a2a_interop._subjects.calls.turns import take_turn
from a2a_interop._wire.lenient import Json, as_objects, as_texts

_MOST_EXAMPLES = 20
_LONGEST = 10_000


def examples_in(card: Json) -> list[str]:
    """The first of each skill come first."""
    by_skill = (as_texts(skill.get("examples")) for skill in as_objects(card.get("skills")))
    texts = dict.fromkeys(chain.from_iterable(zip_longest(*by_skill, fillvalue="")))
    return [text for text in texts if text.strip() and len(text) <= _LONGEST][:_MOST_EXAMPLES]


async def _send_examples(agent: Agent) -> list[Observation[AnsweredPrompt]]:
    if not (texts := examples_in(agent.card)):
        raise Unsupported("the card's skills have no examples")
    endpoint = await preferred_endpoint(agent)
    await endpoint.conversation()
    waiting: dict[str, list[Prompt]] = defaultdict(list)

    async def send(number: int, text: str) -> Observation[AnsweredPrompt]:
        case = f"example {number}"
        try:
            turn = await take_turn(endpoint, Prompt(text=text))
        except (Blocked, Disturbed) as cause:
            return endpoint.observed(cause, case)
        if turn.is_waiting:
            waiting[turn.reply.state].append(turn.prompt)
        return endpoint.observed(turn, case)

    seen = await asyncio.gather(*(send(*each) for each in enumerate(texts, start=1)))
    agent.waiting_examples = waiting
    return seen


@scenario(
    EXAMPLES,
    order=Order.LATE,
    is_played_once=True,
    most_messages=lambda agent: len(examples_in(agent.card)),
)
async def examples(agent: Agent) -> AsyncIterator[Observation[AnsweredPrompt]]:
    """On the first interface that works, since each may have side effects."""
    for observation in await agent.once(_send_examples, partial(_send_examples, agent)):
        yield observation


async def examples_that_wait(agent: Agent, state: str) -> list[Prompt]:
    if agent.waiting_examples is None and agent.target.examples and examples_in(agent.card):
        await agent.once(_send_examples, partial(_send_examples, agent))
    return (agent.waiting_examples or {}).get(state, [])
