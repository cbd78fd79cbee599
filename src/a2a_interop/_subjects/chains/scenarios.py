"""Conversations with a middle, each with the traffic on both hops."""

import asyncio
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from urllib.parse import quote

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import CHAIN, Blocked, Scenario, Unsupported, scenario
from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._kit.script import Script
from a2a_interop._peers.chain import Chain, RecordedChain
from a2a_interop._peers.pair import Traffic
from a2a_interop._peers.running_task import PATIENCE, new_key
from a2a_interop._reference.client import user_message
from a2a_interop._waiting import wait_for_event, wait_until
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import INTERRUPTED_STATES, Operation, State
from a2a_interop._wire.reply import Carrier, parts_of, text_of
from a2a_interop._wire.spelling import read_params

ANSWER = "chain/answer"
_CODE = "[0-9a-f]{12}"
_SOME_CODE = "CODE"
_EVENT_END = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")
_PROBES = 20
"""Of a middle that has something to pass on. Each is a request that it must answer."""
_PAUSE = 0.1


@dataclass(frozen=True)
class Words:
    """What the script says to a behaviour. Its code varies, since a middle may add to a prompt."""

    chunks: list[str]
    parts: list[Json]

    @classmethod
    def of(cls, behaviour: str) -> "Words":
        turn = Script("").turn([f"{behaviour} key"])
        return cls(list(map(without_codes, turn.chunks)), turn.parts)

    @property
    def text(self) -> str:
        return "".join(self.chunks)

    def find_in(self, text: str) -> str | None:
        found = re.search(re.escape(self.text).replace(_SOME_CODE, _CODE), text)
        return found[0] if found else None


def without_codes(text: str) -> str:
    """So that a message reads the same in each run."""
    return re.sub(rf"(?<![\w-]){_CODE}\b", _SOME_CODE, text)


@dataclass(frozen=True)
class Turn:
    """One message of the caller's, and what the middle sent to the end because of it."""

    words: Words
    caller: Outcome
    second_hop: Traffic

    @property
    def exchanges(self) -> list[Exchange]:
        return [self.caller.exchange, *(each.exchange for each in self.second_hop.operations)]

    @property
    def sent(self) -> Outcome:
        """The middle's message to the end."""
        if not self.second_hop.sends:
            raise Blocked("the middle sent the end no message", by=ANSWER)
        return self.second_hop.sends[0]

    @cached_property
    def expected(self) -> str | None:
        """The script's answer as the end gave it, if it did."""
        answers = (self.words.find_in(each.reply.answer) for each in self.second_hop.operations)
        return next(filter(None, answers), None)

    @property
    def is_completed(self) -> bool:
        reply = self.caller.reply
        return self.caller.succeeded and reply.is_settled and reply.state in ("", State.COMPLETED)

    @property
    def is_answered(self) -> bool:
        return self.is_completed and self.caller.reply.answer.strip() == self.expected

    @property
    def is_waiting(self) -> bool:
        return self.caller.succeeded and self.caller.reply.state in INTERRUPTED_STATES


def message_in(sent: Outcome) -> Json:
    """In the JSON of 1.0."""
    params = as_object(object_in(sent.exchange.request_body).get("params"))
    return as_object(read_params(sent.operation, sent.dialect, params).get("message"))


async def _say(
    recorded: RecordedChain,
    behaviour: str,
    parts: Sequence[Json] = (),
    *,
    streaming: bool = False,
    **ids: str,
) -> Turn:
    message = user_message([{"text": f"{behaviour} {new_key()}"}, *parts], **ids)
    before = len(recorded.second_hop)
    operation = Operation.STREAM if streaming else Operation.SEND
    outcome = await recorded.call(operation, {"message": message})
    return Turn(Words.of(behaviour), outcome, Traffic(recorded.second_hop[before:]))


async def _one_turn(
    chain: Chain,
    behaviour: str,
    parts: Sequence[Json] = (),
    *,
    streaming: bool = False,
    headers: Mapping[str, str] = {},
) -> Turn:
    async with chain.recording(headers=headers) as recorded:
        return await _say(recorded, behaviour, parts, streaming=streaming)


async def _plain(chain: Chain, streaming: bool = False) -> Turn:
    play = partial(_one_turn, chain, "plain", streaming=streaming)
    return await chain.once(("plain", streaming), play)


async def _require_an_answer(chain: Chain, streaming: bool = False) -> None:
    if not (await _plain(chain, streaming)).is_answered:
        raise Blocked("a plain answer does not come through this chain", by=ANSWER)


async def _require_no_error(chain: Chain) -> None:
    """A middle that gives an error even for a plain answer never sees the end's task through."""
    turn = await _plain(chain)
    answer = turn.caller.reply.answer
    if not turn.is_completed or (answer and not turn.words.find_in(answer)):
        raise Blocked("the middle does not take a plain answer from this end", by=ANSWER)


async def _chunked(chain: Chain, streaming: bool) -> Turn:
    await _require_an_answer(chain, streaming)
    return await _one_turn(chain, "chunks", streaming=streaming)


ANSWERS = [
    Scenario(partial(play, streaming=streaming), CHAIN, prefix + mode)
    for prefix, play in (("", _plain), ("chunks:", _chunked))
    for mode, streaming in (("blocking", False), ("streaming", True))
]


@dataclass(frozen=True)
class Held:
    turn: Turn
    came_early: bool
    """The first chunk reached the caller while the rest was held back."""


class _HoldAfter:
    """Passes the end's stream up to the event that has `chunk`, and the rest once released."""

    def __init__(self, chunk: str) -> None:
        self._chunk = chunk.encode()
        self.has_begun, self.release = asyncio.Event(), asyncio.Event()

    async def __call__(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        unsent = b""

        async def send_by_event(message: Message) -> None:
            nonlocal unsent
            if message["type"] == "http.response.start":
                await send(message)
                return
            if not message.get("more_body"):
                await send({**message, "body": unsent + message.get("body", b"")})
                return
            *events, unsent = _EVENT_END.split(unsent + message["body"])
            for event in events:
                await send({**message, "body": event})
                if self._chunk in event:
                    self.has_begun.set()
                    await self.release.wait()

        await app(scope, receive, send_by_event)


def _texts_so_far(exchanges: Sequence[Exchange]) -> list[str]:
    """Of streams that are still open, in an artifact or as progress."""
    copies = [replace(each, chunks=list(each.chunks)) for each in exchanges]
    replies = (each.reply for each in Traffic(copies).sends)
    return [
        text
        for reply in replies
        for text in (*map(reply.text_in, Carrier), *(text_of(parts_of(m)) for m in reply.progress))
    ]


async def _passes_on(chain: Chain, has_passed: Callable[[], bool]) -> bool:
    """A middle that is merely slow answers our probes slowly too, so load changes no verdict."""
    for _ in range(_PROBES):
        if has_passed():
            return True
        await chain.middle.facts()
        await asyncio.sleep(_PAUSE)
    return has_passed()


@scenario(CHAIN, features=("streaming",))
async def held_stream(chain: Chain) -> Held:
    first = Words.of("chunks").chunks[0]
    if not await chain.shared((chain.link.end.variant, _end_streams), partial(_end_streams, chain)):
        raise Unsupported("the end sends its answer in one piece")
    await _require_no_error(chain)
    hold = _HoldAfter(first)
    async with chain.recording([as_ingress(hold)]) as recorded:
        calling = asyncio.create_task(_say(recorded, "chunks", streaming=True))
        calling.add_done_callback(lambda _: hold.has_begun.set())
        try:
            await wait_for_event(hold.has_begun, PATIENCE)
            was_held = hold.has_begun.is_set() and not calling.done()
            came_early = was_held and await _passes_on(
                chain, lambda: any(first in text for text in _texts_so_far(recorded.first_hop))
            )
        finally:
            hold.release.set()
        turn = await calling
    if turn.sent.operation.streams and not was_held:
        raise Blocked("the end's stream could not be held after its first chunk", by=ANSWER)
    return Held(turn, came_early)


async def _end_streams(chain: Chain) -> bool:
    async with chain.recording() as recorded:
        message = user_message([{"text": f"chunks {new_key()}"}])
        outcome = await recorded.past_the_middle.call(Operation.STREAM, {"message": message})
    if not outcome.succeeded:
        raise Blocked(f"called directly, the end gave {outcome.describe()}", by=ANSWER)
    return sum("artifactUpdate" in event for event in outcome.results) > 1


@scenario(CHAIN)
async def failing(chain: Chain) -> Turn:
    await _require_no_error(chain)
    return await _one_turn(chain, "fail")


@scenario(CHAIN, features=("input-required",))
async def questioned(chain: Chain) -> list[Turn]:
    """The second turn is the reply, if the caller was asked."""
    async with chain.recording() as recorded:
        asked = await _say(recorded, "question")
        if not asked.is_waiting:
            return [asked]
        ids = {"taskId": asked.caller.reply.task_id, "contextId": asked.caller.reply.context_id}
        return [asked, await _say(recorded, "plain", (), streaming=False, **ids)]


@dataclass(frozen=True)
class Canceled:
    started: Outcome
    canceled: Outcome
    second_hop: Traffic

    @property
    def exchanges(self) -> list[Exchange]:
        outcomes = (self.started, self.canceled, *self.second_hop.operations)
        return [each.exchange for each in outcomes]


@scenario(CHAIN, features=("cancel",))
async def canceled(chain: Chain) -> Canceled:
    await _require_no_error(chain)
    key, end = new_key(), chain.deployment

    async def held_prompts() -> list[str]:
        return [each for each in (await end.facts()).held if each.startswith(key)]

    def cancels_have_ended() -> bool:
        finished = Traffic([each for each in recorded.second_hop if each.seconds])
        return any(each.operation is Operation.CANCEL for each in finished.operations)

    async with chain.recording() as recorded:
        message = user_message([{"text": f"held {key}"}])
        params = {"message": message, "configuration": {"returnImmediately": True}}
        started = await recorded.call(Operation.SEND, params)
        if not started.reply.task_id:
            raise Blocked(f"the middle started no task, and gave {started.describe()}", by=ANSWER)
        if not (held := await wait_until(held_prompts, seconds=PATIENCE)):
            raise Blocked("the message never reached the end's model", by=ANSWER)
        # Before the end has named its task, no middle could cancel it.
        await _passes_on(chain, lambda: any(each.chunks for each in recorded.messages_to_the_end))
        await chain.middle.facts()
        outcome = await recorded.call(Operation.CANCEL, {"id": started.reply.task_id})
        await _passes_on(chain, cancels_have_ended)
        await end.release(quote(held[0], safe=""))
    return Canceled(started, outcome, Traffic(recorded.second_hop))


@dataclass(frozen=True)
class Carried:
    turn: Turn
    kind: str

    @property
    def part(self) -> Json:
        return next(part for part in Words.of("parts").parts if self.kind in part)


async def _to_the_end(chain: Chain, kind: str) -> Carried:
    play = partial(_one_turn, chain, "inspect", Words.of("parts").parts)
    return Carried(await chain.once("to the end", play), kind)


async def _from_the_end(chain: Chain, kind: str) -> Carried:
    await _require_an_answer(chain)
    return Carried(await chain.once("from the end", partial(_one_turn, chain, "parts")), kind)


_KINDS = ("raw", "url", "data")
TO_THE_END = [Scenario(partial(_to_the_end, kind=kind), CHAIN, kind) for kind in _KINDS]
FROM_THE_END = [
    Scenario(partial(_from_the_end, kind=kind), CHAIN, kind, ("parts-out",)) for kind in _KINDS
]


@scenario(CHAIN)
async def three_turns(chain: Chain) -> list[Turn]:
    """Two in one context, and then one in a new context."""
    await _require_no_error(chain)
    async with chain.recording() as recorded:
        first = await _say(recorded, "plain")
        if not (context_id := first.caller.reply.context_id):
            raise Blocked("the middle gave its caller no context", by=ANSWER)
        second = await _say(recorded, "plain", contextId=context_id)
        return [first, second, await _say(recorded, "plain")]


@scenario(CHAIN)
async def traced(chain: Chain) -> Turn:
    traceparent = f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"
    headers = {"traceparent": traceparent, "baggage": f"booking={new_key()}"}
    return await _one_turn(chain, "plain", headers=headers)


@dataclass(frozen=True)
class Credentialed:
    turn: Turn
    secrets: dict[str, str]
    """By the header that carried each to the middle."""


@scenario(CHAIN)
async def credentialed(chain: Chain) -> Credentialed:
    prefixes = {"Authorization": "Bearer ", "X-API-Key": "", "Cookie": "session="}
    values = {name: secrets.token_hex(16) for name in prefixes}
    for value in values.values():
        chain.redactor.add(value)
    headers = {name: prefixes[name] + value for name, value in values.items()}
    return Credentialed(await _one_turn(chain, "plain", headers=headers), values)
