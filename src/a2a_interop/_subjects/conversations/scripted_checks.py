"""The conversations that the user scripted, as we play them and as each real client does."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from a2a_interop._config import Prompt
from a2a_interop._conversations import Conversation, Turn, state_name
from a2a_interop._core import (
    ANY_PAIR,
    INTEROP,
    OPEN_INTERFACE,
    Cell,
    Finding,
    NotApplicable,
    Note,
    Order,
    Remarks,
    Scenario,
    check,
)
from a2a_interop._drivers.messages import Received
from a2a_interop._peers.agent_pair import OwnPair
from a2a_interop._peers.agent_stack import target_of_server
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._stacks.manifest import Feature
from a2a_interop._subjects.calls.turns import require_one_store, take_turn
from a2a_interop._subjects.diagnosis import call_failure_kind
from a2a_interop._subjects.findings import failure_kind
from a2a_interop._text import plural, quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.protocol import INTERRUPTED_STATES, UNSUCCESSFUL_STATES, State
from a2a_interop._wire.provider_errors import ended_by_provider, is_provider_error
from a2a_interop._wire.questions import asks_back, is_question
from a2a_interop._wire.reply import Carrier


@dataclass(frozen=True)
class Heard:
    """What one turn gave its caller."""

    states: Collection[str]
    """Those that it may stand for, since few SDKs name the state. Empty for an error."""
    text: str
    description: str
    kind: FailureKind
    is_question: bool
    exchanges: Sequence[Exchange]


def _heard_by_us(turn: AnsweredPrompt) -> Heard:
    outcome, reply = turn.outcome, turn.reply
    exchanges = [outcome.exchange, turn.final.exchange]
    if not outcome.succeeded:
        return Heard((), "", outcome.describe(), failure_kind(outcome), False, exchanges)
    state, kind = reply.state or State.COMPLETED, FailureKind.CONTENT
    if ended_by_provider(reply) or is_provider_error(reply.answer):
        kind = FailureKind.PROVIDER
    description = f"{state_name(state)} saying {quote(turn.said)}"
    return Heard([state], turn.said, description, kind, asks_back(reply), exchanges)


def _heard_by_a_client(received: Received, exchanges: Sequence[Exchange]) -> Heard:
    by_outcome: dict[str, Collection[str]] = {
        "answer": [State.COMPLETED],
        "waiting": INTERRUPTED_STATES,
        "failure": UNSUCCESSFUL_STATES,
    }
    states = by_outcome.get(received.outcome, ())
    if received.reply.state and not received.error:
        states = [received.reply.state]
    data = (str(part["data"]) for part in received.attachments if "data" in part)
    status = received.reply.text_in(Carrier.STATUS) * (received.outcome != "answer")
    error = received.error.message if received.error else ""
    text = "\n".join(filter(None, dict.fromkeys([received.answer, *data, status, error])))
    kind = call_failure_kind(received, exchanges)
    asks = received.outcome == "waiting" or is_question(text)
    return Heard(states, text, received.describe(), kind, asks, exchanges)


def _unmet(turn: Turn, heard: Heard) -> str | None:
    """To follow "expected"."""
    lawful = [turn.state] if turn.state else [State.COMPLETED, *INTERRUPTED_STATES]
    if not any(state in heard.states for state in lawful):
        wanted = f"the state {state_name(turn.state)}" if turn.state else "an answer or a question"
        return f"{wanted}, got {heard.description}"
    unmet = next(turn.unmet_by(heard.text), None)
    return unmet and f"the answer to {unmet}, got {quote(heard.text)}"


@dataclass(frozen=True)
class Played:
    conversation: Conversation
    heard: Sequence[Heard]
    """It stops at the first turn that went wrong."""


async def _play(endpoint: Endpoint, name: str, streaming: bool) -> Played:
    if streaming and not endpoint.declares("streaming"):
        raise NotApplicable
    agent, last, heard = endpoint.agent, None, []
    conversation = next(each for each in agent.target.conversations if each.name == name)
    for turn, parts in zip(conversation.turns, agent.conversations[name], strict=True):
        prompt = Prompt.model_construct(text=turn.text or "")
        last = await take_turn(endpoint, prompt, after=last, parts=parts, streaming=streaming)
        heard.append(_heard_by_us(last))
        if _unmet(turn, heard[-1]):
            if last.after and not last.continues_a_task:
                await require_one_store(endpoint, last.after)
            break
    return Played(conversation, heard)


async def _play_by_a_client(pair: OwnPair, name: str, streaming: bool) -> Played:
    agent = pair.deployment.agent
    conversation = next(each for each in agent.target.conversations if each.name == name)
    messages = [{"parts": parts} for parts in agent.conversations[name]]
    turns, exchanges = await pair.converse(messages, streaming)
    return Played(conversation, [_heard_by_a_client(each, exchanges) for each in turns])


def _case(name: str, streaming: bool) -> str:
    return f"{name}, streaming" if streaming else name


@cache
def _by_us(name: str, streaming: bool, turns: int) -> Scenario[Played]:
    """Only --thorough streams it, so only that counts towards what the option costs."""
    play = partial(_play, name=name, streaming=streaming)
    order = Order.LATE if streaming else Order.FIRST
    return Scenario(
        play, OPEN_INTERFACE, _case(name, streaming), order=order, most_messages=turns * streaming
    )


@cache
def _by_a_client(name: str, streaming: bool, features: tuple[Feature, ...]) -> Scenario[Played]:
    play = partial(_play_by_a_client, name=name, streaming=streaming)
    return Scenario(play, ANY_PAIR, _case(name, streaming), features)


def _ours_in(cell: Cell) -> Iterator[Scenario[Played]]:
    target = target_of_server(cell.server.stack)
    for each in target.conversations:
        for streaming in (False, True) if target.thorough else (False,):
            yield _by_us(each.name, streaming, len(each.turns))


def _a_clients_in(cell: Cell) -> Iterator[Scenario[Played]]:
    for each in target_of_server(cell.server.stack).conversations:
        needs: dict[Feature, object] = {
            "memory": each.turns[1:],
            "input-required": any(turn.state in INTERRUPTED_STATES for turn in each.turns),
            "parts-in": any(turn.files or turn.data for turn in each.turns),
        }
        features = tuple(filter(needs.get, needs))
        yield _by_a_client(each.name, False, features)
        yield _by_a_client(each.name, True, ("streaming", *features))


@check(
    "task/conversation",
    on=[
        replace(_by_us("", False, 0), instances=_ours_in),
        replace(_by_a_client("", False, ()), instances=_a_clients_in),
    ],
    level=INTEROP,
    spec="3.4.3",
)
def conversation(seen: Played) -> Remarks:
    """Each turn of a conversation that you scripted gets the state and the words that you expect.

    A turn continues the waiting task if there is one, and otherwise the context. A question that
    you did not expect counts only if the agent asks in each of five plays.

    Fix: Compare the turn's reply with its `state`, `contains` and `matches`, and mend the wrong
    one. If only one client fails, see whether it sends the taskId and contextId back.
    """
    turns = seen.conversation.turns
    for number, (turn, heard) in enumerate(zip(turns, seen.heard, strict=False), start=1):
        if unmet := _unmet(turn, heard):
            yield Finding(
                f"in turn {number} of {quote(seen.conversation.name, 60)}, expected {unmet}",
                heard.exchanges,
                heard.kind,
                received=heard.text or None,
                may_be_chance=heard.is_question and turn.state not in INTERRUPTED_STATES,
            )
            return
    if len(seen.heard) < len(turns):
        message = f"expected the conversation to go on after turn {len(seen.heard)}, got "
        yield Finding(message + seen.heard[-1].description, seen.heard[-1].exchanges)
    yield Note(f"{plural(len(turns), 'turn')} went as you expect")
