"""Words that no agent can guess, by which we see what it remembers and whom it tells."""

import asyncio
import json
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from a2a_interop._config import Prompt
from a2a_interop._core import (
    THOROUGH,
    Blocked,
    NotApplicable,
    Order,
    Scenario,
    Unsupported,
    thorough,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.prompts import first_turn, has_succeeded, streamed, turn_of
from a2a_interop._subjects.calls.readability import require_readable
from a2a_interop._subjects.calls.turns import require_one_store
from a2a_interop._waiting import now
from a2a_interop._wire.disturbances import Disturbance
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome, once_per_outcome
from a2a_interop._wire.protocol import Operation
from a2a_interop._wire.reply import Carrier

_LETTERS = "BCDFGHJKMNPQRSTVWXZ23456789"
_CODE_WORD = re.compile(f"ZEBU[{_LETTERS}]{{6}}")
_MOST_RECALLS = 3
_AT_ONCE = 4


def new_word() -> str:
    return "ZEBU" + "".join(secrets.choice(_LETTERS) for _ in range(6))


def words_in(text: str) -> set[str]:
    # Many times quicker in a large file than a search that ignores case.
    return set(_CODE_WORD.findall(text.upper()))


def to_repeat(endpoint: Endpoint, word: str) -> str:
    if endpoint.agent.scripted:
        return f"echo {word}"
    return f"Please remember this code word, and repeat it back to me now: {word}"


def _to_recall(endpoint: Endpoint) -> str:
    if endpoint.agent.scripted:
        return "recall it"
    return "What was the code word that I asked you to remember earlier? Please repeat it."


async def say(
    endpoint: Endpoint,
    text: str,
    after: AnsweredPrompt | None = None,
    *,
    streaming: bool = False,
    fields: Json | None = None,
) -> AnsweredPrompt:
    """Unlike a turn of the user's, it does no harm if it arrives twice."""
    ids = {"contextId": after.reply.context_id} if after else {}
    if after and after.is_waiting:
        ids["taskId"] = after.reply.task_id
    operation = Operation.STREAM if streaming else Operation.SEND
    params = endpoint.message(text, **ids)
    params["message"] |= fields or {}
    outcome = await endpoint.call(operation, params)
    require_readable(outcome)
    return await turn_of(endpoint, "blocking", Prompt(text=text), outcome)


async def _streams(endpoint: Endpoint) -> bool:
    if not endpoint.declares("streaming"):
        return False
    stream = await streamed(endpoint)
    return stream.succeeded and stream.reply.is_settled


def repeats(turn: AnsweredPrompt, word: str) -> bool:
    return word in words_in(turn.said)


@dataclass(frozen=True)
class Recalled:
    word: str
    told: AnsweredPrompt
    asked: Sequence[AnsweredPrompt]
    """A model may decline once, so we ask a few times."""


async def _recalled(endpoint: Endpoint, streaming: bool) -> Recalled:
    await endpoint.conversation()
    if streaming and not await _streams(endpoint):
        raise NotApplicable
    send = partial(say, endpoint, streaming=streaming)
    endpoint.agent.require("memory")
    word = new_word()
    told = await send(to_repeat(endpoint, word))
    if not has_succeeded(told):
        raise Blocked("the agent did not take our code word; script a conversation instead")
    if not told.reply.context_id:
        raise Blocked("the agent gave no context to go on in")
    asked = [await send(_to_recall(endpoint), told)]
    while len(asked) < _MOST_RECALLS and has_succeeded(asked[-1]) and not repeats(asked[-1], word):
        asked.append(await send(_to_recall(endpoint), asked[-1]))
    if len(asked) > 1 or not repeats(asked[0], word):
        await require_one_store(endpoint, told)
    if not repeats(asked[-1], word) and any(leaks_in(_every_try(endpoint))):
        raise Blocked("the agent mixes up its callers", "task/contexts-apart")
    if any(each.reply.context_id not in ("", told.reply.context_id) for each in asked):
        raise Blocked("the agent did not keep to the context", "task/context-kept")
    return Recalled(word, told, asked)


RECALLED: list[Scenario[Recalled]] = [
    Scenario(
        partial(_recalled, streaming=bool(case)),
        THOROUGH,
        case,
        order=Order.LATE,
        most_messages=1 + _MOST_RECALLS,
    )
    for case in ("", "streaming")
]


@dataclass(frozen=True)
class Overlap:
    turns: Sequence[AnsweredPrompt]
    alone: AnsweredPrompt | None
    """The same again with nothing beside it, if one of them failed."""
    has_overlapped: bool


@thorough(_AT_ONCE + 1, Order.LAST)
async def overlapping(endpoint: Endpoint) -> Overlap:
    if not has_succeeded(await first_turn(endpoint)):
        raise Blocked("a call by itself does not succeed either", "call/succeeds")
    streams, spans = await _streams(endpoint), []

    async def call(streaming: bool) -> AnsweredPrompt:
        turn = await say(endpoint, to_repeat(endpoint, new_word()), streaming=streaming)
        took = turn.outcome.exchange.seconds + (turn.stored.exchange.seconds if turn.stored else 0)
        spans.append((now() - took, now()))
        return turn

    with endpoint.agent.channel.pace.making_room(_AT_ONCE):
        turns = await asyncio.gather(*(call(streams and n % 2 == 1) for n in range(_AT_ONCE)))
    spans.sort()
    is_limited = endpoint.agent.channel.availability.disturbances[Disturbance.RATE_LIMIT]
    has_overlapped = not is_limited or any(b[0] < a[1] for a, b in pairwise(spans))
    alone = None if all(map(has_succeeded, turns)) else await call(False)
    return Overlap(turns, alone, has_overlapped)


@dataclass(frozen=True)
class EveryWord:
    outcomes: Sequence[Outcome]
    """In the order in which they ended."""
    is_repeated: bool
    """Some reply held its own word. Otherwise one of another's could hardly show."""


@thorough(1, Order.LAST)
async def in_a_new_context(endpoint: Endpoint) -> EveryWord:
    """Asks for the word once more as a stranger, and then reads every reply."""
    await endpoint.conversation()
    turns: list[AnsweredPrompt] = []
    with suppress(Blocked, Unsupported):
        seen = await RECALLED[0](endpoint)
        turns += [seen.told, *seen.asked]
    with suppress(Blocked):
        turns += (await overlapping(endpoint)).turns
    await say(endpoint, _to_recall(endpoint))
    return EveryWord(_every_try(endpoint), any(words_in(turn.said) for turn in turns))


def _every_try(endpoint: Endpoint) -> list[Outcome]:
    return [each for tries in endpoint.tries for each in tries]


def leaks_in(outcomes: Sequence[Outcome]) -> Iterator[tuple[Outcome, Outcome]]:
    """Each response with a word from elsewhere, and the message that had that word.

    A word belongs to the tasks and contexts that the requests name, whatever the agent says: one
    that gives everybody the same context must not pass for that.
    """
    senders = {word: each for each in outcomes for word in _words_sent(each)}
    words_by_id: dict[str, set[str]] = {}
    for outcome in outcomes:
        # One that we never sent was made up by a model.
        heard = _words_heard(outcome) & senders.keys()
        own = set(_words_sent(outcome))
        if not (heard or outcome.operation.sends_message):
            continue
        request = outcome.exchange.url + outcome.exchange.request_body.decode(errors="replace")
        for name, words in words_by_id.items():
            if json.dumps(name) in request or f"/{name}" in request:
                own |= words
        if own and outcome.operation.sends_message:
            for name in filter(None, (outcome.reply.task_id, outcome.reply.context_id)):
                words_by_id[name] = words_by_id.get(name, set()) | own
        yield from ((outcome, senders[word]) for word in heard - own)


@once_per_outcome
def _words_sent(outcome: Outcome) -> set[str]:
    return words_in(outcome.exchange.request_body.decode(errors="replace"))


@once_per_outcome
def _words_heard(outcome: Outcome) -> set[str]:
    if outcome.operation is Operation.LIST_TASKS:
        return set()
    # A model streams a word in pieces.
    return words_in(outcome.reply.text_in(Carrier.ARTIFACT) + json.dumps(outcome.results))
