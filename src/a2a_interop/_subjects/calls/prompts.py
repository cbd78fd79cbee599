"""The messages that an agent really works on. Each is sent once, and many checks read it."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._config import Prompt
from a2a_interop._core.check import Blocked
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import user_message
from a2a_interop._subjects.rpc.shape_checks import why_unreadable
from a2a_interop._subjects.streams.checks import is_out_of_order
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import ErrorCode, Operation
from a2a_interop._wire.refusals import is_error
from a2a_interop._wire.reply import Reply

_STORE_LAG_SECONDS = 2
"""A task's store may be written a little after its reply."""
_LONGEST_POLL_SECONDS = 2

FOLLOW_UP = "follow-up"
NO_TASK = "the agent answered with a message, so there is no task to try this on"


@dataclass(frozen=True)
class AnsweredPrompt:
    """One message, its reply, and what GetTask said once the task had settled."""

    label: str
    """As in "the blocking reply"."""
    prompt: Prompt
    outcome: Outcome
    stored: Outcome | None

    @property
    def final(self) -> Outcome:
        """Where a caller who waits finds the answer."""
        had_to_poll = not self.outcome.reply.is_settled
        return (
            self.stored if had_to_poll and self.stored and self.stored.succeeded else self.outcome
        )

    @property
    def reply(self) -> Reply:
        return self.final.reply

    @property
    def is_purged(self) -> bool:
        return self.stored is not None and is_error(self.stored, ErrorCode.TASK_NOT_FOUND)

    def sent(self, message: Json) -> bool:
        """Whether `message` is the one that we sent."""
        message_id = message.get("messageId")
        is_uuid = isinstance(message_id, str) and len(message_id) == 36
        return is_uuid and ascii(message_id)[1:-1].encode() in self.outcome.exchange.request_body


async def poll(endpoint: Endpoint, task_id: str, seconds: float) -> Outcome:
    """GetTask until the task settles, the call fails or the time is up."""
    end, pause = time.monotonic() + seconds, 0.02
    while True:
        outcome = await endpoint.call(Operation.GET_TASK, {"id": task_id})
        is_pending = outcome.succeeded and not outcome.reply.is_settled
        if not is_pending or why_unreadable(outcome) or time.monotonic() + pause > end:
            return outcome
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)


async def turn_of(
    endpoint: Endpoint, label: str, prompt: Prompt, outcome: Outcome
) -> AnsweredPrompt:
    reply = outcome.reply
    if not has_task(outcome):
        return AnsweredPrompt(label, prompt, outcome, None)
    patience = _STORE_LAG_SECONDS if reply.is_settled else endpoint.client.timeout
    stored = await poll(endpoint, reply.task_id, patience)
    if not reply.is_settled and is_error(stored, ErrorCode.TASK_NOT_FOUND):
        await asyncio.sleep(_STORE_LAG_SECONDS / 2)
        stored = await poll(endpoint, reply.task_id, patience)
    return AnsweredPrompt(label, prompt, outcome, stored)


def has_task(outcome: Outcome) -> bool:
    return outcome.succeeded and bool(outcome.reply.task_id and outcome.reply.state)


async def first_turn(endpoint: Endpoint, prompt: Prompt) -> AnsweredPrompt:
    outcome = await endpoint.conversation()
    return await endpoint.once("first", lambda: turn_of(endpoint, "blocking", prompt, outcome))


async def first_task(endpoint: Endpoint, prompt: Prompt) -> AnsweredPrompt:
    """The first talk, for scenarios that need it to have made a task that has settled."""
    turn = await first_turn(endpoint, prompt)
    if turn.stored is None:
        raise Blocked(NO_TASK)
    if not turn.reply.is_settled:
        by = "task/finishes" if turn.stored.succeeded else "task/retrievable"
        raise Blocked("the first task was not seen to finish", by)
    return turn


async def streamed(endpoint: Endpoint) -> Outcome:
    """The first prompt again, in a context of its own."""
    await endpoint.conversation()
    return await endpoint.once(
        "stream", lambda: endpoint.call(Operation.STREAM, endpoint.message())
    )


async def streamed_turn(endpoint: Endpoint, prompt: Prompt) -> AnsweredPrompt | None:
    """None if the stream gave no whole reply, which the stream's own checks report."""
    outcome = await streamed(endpoint)
    if not outcome.succeeded or not outcome.reply.is_settled or why_unreadable(outcome):
        return None
    if is_out_of_order(outcome):
        return None
    return await endpoint.once(
        "streamed talk", lambda: turn_of(endpoint, "streamed", prompt, outcome)
    )


async def first_turns(endpoint: Endpoint, prompt: Prompt, *, streams: bool) -> list[AnsweredPrompt]:
    """The blocking talk, and then the streamed one if there is any."""
    seen = [await first_turn(endpoint, prompt)]
    if streams:
        with suppress(Blocked):
            seen += filter(None, [await streamed_turn(endpoint, prompt)])
    return seen


async def ask(endpoint: Endpoint, label: str, prompt: Prompt) -> AnsweredPrompt:
    outcome = await endpoint.call(
        Operation.SEND, {"message": user_message([{"text": prompt.text}])}
    )
    return await turn_of(endpoint, label, prompt, outcome)


async def call_once_more(endpoint: Endpoint, prompt: Prompt) -> AnsweredPrompt:
    """Never retried, since each failure counts against availability."""
    outcome = await endpoint.attempt(Operation.SEND, endpoint.message(), endpoint.client)
    if outcome.reply.is_settled:
        return AnsweredPrompt("repeated", prompt, outcome, None)
    return await turn_of(endpoint, "repeated", prompt, outcome)
