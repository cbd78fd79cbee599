"""Does a later message in a context get an answer of its own?"""

from dataclasses import dataclass
from functools import partial

from a2a_interop._core import (
    INTEROP,
    THOROUGH,
    Blocked,
    Finding,
    Note,
    Order,
    Remarks,
    Scenario,
    check,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import has_succeeded
from a2a_interop._subjects.conversations.code_words import (
    RECALLED,
    Recalled,
    new_word,
    repeats,
    say,
    to_repeat,
    words_in,
)
from a2a_interop._subjects.findings import failure_kind
from a2a_interop._subjects.tasks.scenarios import follow_up
from a2a_interop._wire.protocol import State
from a2a_interop._wire.provider_errors import ended_by_provider
from a2a_interop._wire.refusals import is_crash


@dataclass(frozen=True)
class NextTurn:
    earlier: Recalled
    word: str
    referring: AnsweredPrompt
    """With referenceTaskIds and metadata, as callers send a follow-up."""
    bare: AnsweredPrompt | None
    """The same without them, if that failed."""


async def _next_turn(endpoint: Endpoint, recalled: Scenario[Recalled]) -> NextTurn:
    earlier, word = await recalled(endpoint), new_word()
    followed = (await follow_up(endpoint)).as_turn()
    if followed and followed.reply.state == State.FAILED:
        raise Blocked("an ordinary second message fails too", "call/succeeds")
    last = earlier.asked[-1] if has_succeeded(earlier.asked[-1]) else None
    text = to_repeat(endpoint, word)
    send = partial(say, endpoint, text, last, streaming=bool(recalled.case))
    fields: dict[str, object] = {"metadata": {"source": "a2a-interop", "turn": {"number": 2}}}
    if (task_id := earlier.told.reply.task_id) and not earlier.told.is_waiting:
        fields["referenceTaskIds"] = [task_id]
    context: dict[str, object] = {"contextId": earlier.told.reply.context_id}
    referring = await send(fields=context | fields)
    bare = None if has_succeeded(referring) else await send(fields=context)
    turn = bare or referring
    always_asks = all(each.is_waiting for each in (earlier.told, *earlier.asked))
    if turn.is_waiting and not (always_asks or words_in(turn.said)):
        raise Blocked("the agent asked a question in place of answering", is_worth_a_replay=True)
    return NextTurn(earlier, word, referring, bare)


_NEXT_TURNS: list[Scenario[NextTurn]] = [
    Scenario(
        partial(_next_turn, recalled=each), THOROUGH, each.case, order=Order.LATE, most_messages=2
    )
    for each in RECALLED
]


@check("task/next-turn", on=_NEXT_TURNS, level=INTEROP, spec="3.4.3")
def next_turn(seen: NextTurn) -> Remarks:
    """A later message in a context does not fail, and does not get an earlier turn's answer.

    It carries a new code word, metadata and the first task in referenceTaskIds. An agent may refuse
    to go on in a context, which blocks the check.

    Fix: Load the context's session if it exists, and create it only if not. Answer the latest
    message, and return only what this turn produced.
    """
    told, turn = seen.earlier.told, seen.bare or seen.referring
    if seen.bare and has_succeeded(seen.bare):
        yield _failure("a message with referenceTaskIds and metadata", seen.referring, seen.bare)
    elif seen.bare:
        if not (is_crash(turn.outcome) or turn.outcome.fault or turn.reply.state == State.FAILED):
            raise Blocked(f"the agent takes no second message in a context: {turn.describe()}")
        yield _failure("a second message in a context", turn, told)
    elif repeats(turn, seen.earlier.word) and not repeats(turn, seen.word):
        yield Finding(
            "expected the code word of the latest message, got only that of the first",
            [turn.final.exchange, told.outcome.exchange],
            FailureKind.CONTENT,
            expected=seen.word,
            received=turn.said,
            may_be_chance=True,
        )
    yield Note("a later message got an answer of its own")


def _failure(what: str, turn: AnsweredPrompt, sound: AnsweredPrompt) -> Finding:
    kind = failure_kind(turn.outcome)
    if kind is FailureKind.PROVIDER or ended_by_provider(turn.reply):
        raise Blocked("the model's provider failed the turn")
    exchanges = [turn.final.exchange, sound.outcome.exchange]
    return Finding(f"expected an answer to {what}, got {turn.describe()}", exchanges, kind)
