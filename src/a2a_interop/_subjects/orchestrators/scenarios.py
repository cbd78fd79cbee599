"""Sends the user's prompt to their orchestrator, with one agent after another behind it."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from starlette.types import ASGIApp

from a2a_interop._core import (
    ORCHESTRATOR,
    Blocked,
    NotApplicable,
    Order,
    Scenario,
    Unsupported,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.downstream import Downstream, Visits
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.cases import breakage, carriers, chunks, endings
from a2a_interop._reference.cases.case import ClientCase
from a2a_interop._stacks.catalogue import shipped_stacks
from a2a_interop._subjects.calls.prompts import has_succeeded, preferred_endpoint, turn_of
from a2a_interop._subjects.calls.readability import require_readable
from a2a_interop._subjects.conversations.code_words import new_word
from a2a_interop._subjects.orchestrators.code_word_cases import playing
from a2a_interop._subjects.orchestrators.reading import holds, names_trouble, said_in
from a2a_interop._wire.disturbances import Disturbance, disturbance_in
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation
from a2a_interop._wire.reply import parts_of, text_of

CALLED, RELAYED = "downstream/called", "downstream/answer-relayed"
TRIES = 3
"""A model may answer by itself now and then."""
_STALL_MARGIN = 1.1
"""So that an orchestrator whose own timeout equals the caller's is seen to give up."""
_BYTES_KEPT = 8_000


@dataclass(frozen=True)
class Delegated:
    turn: AnsweredPrompt
    visits: Visits
    downstream: Downstream
    word: str = ""
    situation: str = ""
    """What the downstream agent did, to follow "when"."""
    usual: str = ""
    """What the orchestrator said when all went well."""
    waited: float | None = None
    """The seconds after which it still waited for a stalled agent."""
    is_timeout_given: bool = False

    @property
    def said(self) -> str:
        return said_in(self.turn.reply)

    @property
    def has_the_word(self) -> bool:
        return bool(self.word) and holds(self.said, self.word)

    @property
    def prompts(self) -> list[str]:
        """The caller's, and what the orchestrator made of it."""
        messages = (message for call in self.visits.calls for message in call.reply.history[:1])
        return [self.turn.prompt.text, *(text_of(parts_of(each)) for each in messages)]

    @property
    def exchanges(self) -> list[Exchange]:
        """Both hops."""
        return [self.turn.final.exchange, *(call.exchange for call in self.visits.calls[-1:])]


async def _turn(endpoint: Endpoint, outcome: Outcome) -> AnsweredPrompt:
    require_readable(outcome)
    if outcome.reply.is_settled:
        return AnsweredPrompt("blocking", endpoint.prompt, outcome, None)
    return await turn_of(endpoint, "blocking", endpoint.prompt, outcome)


async def _ask(endpoint: Endpoint, visits: Visits) -> AnsweredPrompt:
    """The checks of every reply do not see this one, since we may have made it fail."""
    sent = await endpoint.call(Operation.SEND, endpoint.message(), through=endpoint.client)
    return await _turn(endpoint, sent)


async def _ask_in_trouble(endpoint: Endpoint, visits: Visits) -> AnsweredPrompt:
    """Once it has called downstream, a 502 or a silence is its answer, and no disturbance."""
    patient = replace(endpoint.client, timeout=endpoint.agent.channel.long_wait)
    sent = await endpoint.attempt(Operation.SEND, endpoint.message(), patient)
    disturbance = disturbance_in(sent.exchange)
    if disturbance is Disturbance.RATE_LIMIT or (disturbance and not visits):
        return await _ask(endpoint, visits)
    return await _turn(endpoint, sent)


_Ask = Callable[[Endpoint, Visits], Awaitable[AnsweredPrompt]]


async def _downstream_of(endpoint: Endpoint) -> Downstream:
    """One interface is enough, since what is behind it is the same for all."""
    if endpoint is not await preferred_endpoint(endpoint.agent):
        raise NotApplicable
    assert endpoint.agent.downstream
    return endpoint.agent.downstream


async def _delegate(endpoint: Endpoint, agent: ASGIApp | None, ask: _Ask = _ask) -> Delegated:
    downstream = await _downstream_of(endpoint)
    async with downstream.behind(agent) as visits:
        for _ in range(TRIES):
            turn = await ask(endpoint, visits)
            if visits:
                break
    return Delegated(turn, visits, downstream)


def _scenario(
    play: Callable[[Endpoint], Coroutine[Any, Any, Delegated]], case: str = ""
) -> Scenario[Delegated]:
    def most_messages(endpoint: Endpoint) -> int:
        return int(endpoint is endpoint.agent.endpoints[0])

    return Scenario(play, ORCHESTRATOR, case, order=Order.APART, most_messages=most_messages)


@_scenario
async def plain_answer(endpoint: Endpoint) -> Delegated:
    word = new_word()
    seen = await _delegate(endpoint, playing(carriers.artifact_only, word))
    # Its requests tell which client it uses.
    for exchange in (call.exchange for call in seen.visits.calls[:1]):
        body = exchange.request_body[:_BYTES_KEPT].decode(errors="replace")
        user_agent = exchange.request_headers.get("user-agent", "")
        endpoint.agent.channel.heard.append(f"user-agent: {user_agent}\n{body}")
    return replace(seen, word=word, situation="it answered in an artifact")


async def _usual(endpoint: Endpoint, *, needs_the_word: bool) -> Delegated:
    """Trouble can be judged if a model leaves the code word out, unless it always complains."""
    usual = await plain_answer(endpoint)
    if not usual.visits:
        raise Blocked("the orchestrator did not delegate", CALLED)
    is_content = has_succeeded(usual.turn) and not names_trouble(usual.said, usual.prompts)
    if not (usual.has_the_word or (is_content and not needs_the_word)):
        raise Blocked("a plain answer of the downstream agent does not come through", RELAYED)
    return usual


def _require_a_call(seen: Delegated) -> Delegated:
    if not seen.visits:
        raise Blocked(f"the orchestrator did not delegate this time, in {TRIES} tries")
    return seen


def _answering(case: ClientCase, situation: str) -> Scenario[Delegated]:
    async def play(endpoint: Endpoint) -> Delegated:
        usual, word = await _usual(endpoint, needs_the_word=True), new_word()
        seen = _require_a_call(await _delegate(endpoint, playing(case, word)))
        return replace(seen, word=word, situation=situation, usual=usual.said)

    return _scenario(play, case.id)


def _troubled(case: ClientCase | None, situation: str) -> Scenario[Delegated]:
    async def play(endpoint: Endpoint) -> Delegated:
        usual, word = await _usual(endpoint, needs_the_word=False), new_word()
        seen = await _delegate(endpoint, playing(case, word) if case else None, _ask_in_trouble)
        return replace(_require_a_call(seen), word=word, situation=situation, usual=usual.said)

    return _scenario(play, case.id if case else "dead-port")


async def _stalled(endpoint: Endpoint) -> Delegated:
    usual, target = await _usual(endpoint, needs_the_word=False), endpoint.agent.target
    seconds = target.timeout * _STALL_MARGIN + usual.turn.outcome.exchange.seconds
    waited = None

    async def end_the_stall(visits: Visits) -> None:
        nonlocal waited
        await asyncio.sleep(seconds)
        is_waiting = any(not call.exchange.seconds for call in visits.calls)
        waited = target.timeout if is_waiting else None
        usual.downstream.die()

    async def ask(endpoint: Endpoint, visits: Visits) -> AnsweredPrompt:
        ending = asyncio.create_task(end_the_stall(visits))
        try:
            return await _ask_in_trouble(endpoint, visits)
        finally:
            ending.cancel()

    seen = _require_a_call(await _delegate(endpoint, playing(breakage.stalled, ""), ask))
    situation = "it stalled and then hung up" if waited else "it stalled"
    return replace(
        seen,
        situation=situation,
        usual=usual.said,
        waited=waited,
        is_timeout_given="timeout" in target.model_fields_set,
    )


async def _behind_our_server(name: str, endpoint: Endpoint) -> Delegated:
    usual = await _usual(endpoint, needs_the_word=True)
    if not (start := usual.downstream.servers.get(name)):
        raise NotApplicable
    server = (await start()).servers[""]
    seen = _require_a_call(await _delegate(endpoint, server.front.upstream))
    call = seen.visits.calls[-1]
    if call.dialect.version not in server.variant.protocols:
        raise Unsupported(f"it calls in {call.dialect.version}, which our server {name} lacks")
    # The script makes its code from whatever words the orchestrator sends.
    codes = (re.search(r"\b[0-9a-f]{12}\b", each.reply.answer) for each in seen.visits.calls)
    if not (words := [code[0] for code in codes if code]):
        raise Blocked(f"our server {name} gave no code word, but {call.describe()}")
    word = next((each for each in words if holds(seen.said, each)), words[-1])
    return replace(seen, word=word, situation=f"it was our server {name}", usual=usual.said)


@cache
def _our_servers() -> list[Scenario[Delegated]]:
    names = (each.name for each in shipped_stacks() if each.role == "server" and each.manifest.core)
    return [_scenario(partial(_behind_our_server, name), name) for name in names]


CARRIERS = [
    _answering(carriers.message_only, "it answered with a direct Message"),
    _answering(carriers.status_on_completion, "it answered in its final status"),
    _answering(carriers.status_while_working, "it answered in a working status"),
    _answering(carriers.artifact_and_closing_remark, "it added a closing remark to its artifact"),
    _answering(chunks.chunks_appended, "it answered in three chunks"),
]
our_servers = replace(plain_answer, instances=lambda cell: _our_servers())
FAILURES = [
    _troubled(endings.failed_with_a_reason, "its task failed with a reason"),
    _troubled(endings.failed_in_silence, "its task failed with no message"),
    _troubled(endings.failed_after_a_chunk, "its task failed after one chunk"),
    _troubled(endings.rejected_in_silence, "it rejected the task"),
    _troubled(breakage.error_in_the_body, "it answered with an error"),
]
dead_port = _troubled(None, "its port was dead")
question = _troubled(endings.input_required, "it asked a question")
stall = _scenario(_stalled, breakage.stalled.id)
