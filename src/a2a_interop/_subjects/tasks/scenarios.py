"""A task to follow to its end, a task to cancel, and whether GetTask finds them again."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from a2a_interop._config import Prompt
from a2a_interop._core import OPEN_INTERFACE, Blocked, NotApplicable, Order, scenario
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.running_task import LastingTask
from a2a_interop._subjects.calls.odd_requests import subscribe, those_allowed, unknown_id
from a2a_interop._subjects.calls.prompts import (
    FOLLOW_UP,
    first_turn,
    first_turns,
    further_turn,
    has_task,
    poll,
)
from a2a_interop._subjects.calls.readability import require_readable, why_unreadable
from a2a_interop._subjects.findings import has_code
from a2a_interop._waiting import now, wait_for_event
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error
from a2a_interop._wire.reply import Reply

_LONGEST_WAIT_AFTER_CANCEL = 5
_SECONDS_TO_SUBSCRIBE = 5
"""In 0.3 a subscription need not open with an event."""
NOTICEABLE_SECONDS = 0.5


@dataclass
class FollowUp:
    """A second message in the first one's context, sent with returnImmediately."""

    first: Outcome
    task: LastingTask
    sent: Outcome
    first_poll: Outcome | None = None
    """GetTask at once."""
    seconds_to_first_poll: float = 0
    """From before the message until after that GetTask."""
    seconds: float = 0
    """From before the message until the task was seen to have settled."""
    subscriptions: tuple[Outcome, ...] = ()
    """Two that were opened together while the task ran."""
    after_refusal: Outcome | None = None
    """GetTask just after a subscription was refused."""
    stored: Outcome | None = None
    """GetTask once the task had settled, or our patience had run out."""

    @property
    def _turn(self) -> AnsweredPrompt:
        return AnsweredPrompt(FOLLOW_UP, self.task.prompt, self.sent, self.stored)

    @property
    def reply(self) -> Reply:
        return self._turn.reply

    def as_turn(self) -> AnsweredPrompt | None:
        """None if it gave no whole reply, which the checks of tasks report."""
        turn = self._turn
        is_whole = self.sent.succeeded and turn.reply.is_settled
        return turn if is_whole and not why_unreadable(turn.final) else None


@dataclass
class Cancellation:
    """A message in a context of our own choosing, whose task we cancel at once."""

    context_id: str
    sent: Outcome
    cancel: Outcome | None = None
    later: Outcome | None = None
    """GetTask after as long as the work would have taken."""
    is_overdue: bool = False
    """That was so long after that a task which has not settled is stuck."""
    was_held: bool = False
    """The task was surely at work when we asked."""


def without_waiting(endpoint: Endpoint, task: LastingTask, context_id: str = "") -> Json:
    fields = {"contextId": context_id} if context_id else {}
    return endpoint.message(task.prompt.text, **fields) | {
        "configuration": {"returnImmediately": True}
    }


@scenario(OPEN_INTERFACE)
async def follow_up(endpoint: Endpoint) -> FollowUp:
    # Only once the first task was read: a context may run one task at a time, or take this
    # message as the input that its task waits for.
    unused = [await first_turn(endpoint)]

    async def play() -> FollowUp:
        # For the same reason, a further try needs a context of its own.
        turn = unused.pop() if unused else await further_turn(endpoint)
        return await _follow(endpoint, turn.outcome)

    return await endpoint.past_questions(play)


async def _follow(endpoint: Endpoint, first: Outcome) -> FollowUp:
    task = endpoint.lasting_task()
    params = without_waiting(endpoint, task, first.reply.context_id)
    params["configuration"]["historyLength"] = 1
    started = now()
    seen = FollowUp(first, task, await endpoint.call(Operation.SEND, params))
    if not has_task(seen.sent) or why_unreadable(seen.sent):
        return seen
    task_id = seen.sent.reply.task_id

    subscribers = 2 if endpoint.declares("streaming") and not seen.sent.reply.is_settled else 0
    begun = [asyncio.Event() for _ in range(subscribers)]

    async def subscriber(has_begun: asyncio.Event) -> Outcome:
        def note(first: Outcome) -> bool:
            has_begun.set()
            return False

        client = replace(endpoint.client, on_first_event=note)
        try:
            return await subscribe(endpoint, task_id, client)
        finally:
            has_begun.set()

    async def first_poll() -> Outcome:
        outcome = await endpoint.call(Operation.GET_TASK, {"id": task_id})
        seen.seconds_to_first_poll = now() - started
        if task.is_held:
            await asyncio.gather(*(wait_for_event(each, _SECONDS_TO_SUBSCRIBE) for each in begun))
        await task.let_end()
        return outcome

    calls = {f"subscriber {number}": subscriber(each) for number, each in enumerate(begun)}
    calls["first poll"] = first_poll()
    outcomes = await those_allowed(calls)
    seen.first_poll, seen.subscriptions = outcomes.pop("first poll", None), tuple(outcomes.values())
    if not all(each.succeeded for each in seen.subscriptions):
        seen.after_refusal = await endpoint.call(Operation.GET_TASK, {"id": task_id})
    seen.stored = await poll(endpoint, task_id, endpoint.agent.channel.long_wait)
    seen.seconds = now() - started
    return seen


@scenario(OPEN_INTERFACE)
async def cancellation(endpoint: Endpoint) -> Cancellation:
    first, context_id = await endpoint.conversation(), unknown_id()
    task = endpoint.lasting_task()
    sent = await endpoint.call(Operation.SEND, without_waiting(endpoint, task, context_id))
    if sent.error and has_task(first):
        # An agent may refuse a context that it did not make (§3.4.1).
        context_id = ""
        sent = await endpoint.call(Operation.SEND, without_waiting(endpoint, task))
    seen = Cancellation(context_id, sent, was_held=task.is_held)
    if has_task(sent) and sent.reply.state not in TERMINAL_STATES and not why_unreadable(sent):
        await task.reached()
        seen.cancel = await endpoint.call(Operation.CANCEL, {"id": sent.reply.task_id})
        await task.let_end()
        if seen.cancel.succeeded:
            await asyncio.sleep(min(first.exchange.seconds * 1.2, _LONGEST_WAIT_AFTER_CANCEL))
        seen.later = await endpoint.call(Operation.GET_TASK, {"id": sent.reply.task_id})
    return seen


async def real_messages_first(endpoint: Endpoint) -> None:
    """Under a cap, messages that are only there to be refused get what the others leave."""
    if endpoint.agent.budget.max_messages is not None:
        with suppress(Blocked):
            await first_turns(endpoint)
            await follow_up(endpoint)


@dataclass(frozen=True)
class InContext:
    context_id: str
    whose: str
    outcome: Outcome


def _require_faithful_state(turn: AnsweredPrompt) -> None:
    if turn.stored and turn.stored.reply.state not in ("", turn.reply.state):
        raise Blocked("GetTask does not follow the task's state", "carrier/agreement")


@scenario(OPEN_INTERFACE)
async def background_work(endpoint: Endpoint) -> Outcome:
    turn = await first_turn(endpoint)
    is_stuck = turn.stored is not None and not turn.reply.is_settled
    polled = turn.stored if is_stuck else (await follow_up(endpoint)).stored
    if polled is None:
        raise Blocked("the agent started no task in the background")
    require_readable(polled)
    _require_faithful_state(turn)
    return polled


@scenario(OPEN_INTERFACE)
async def contexts(endpoint: Endpoint) -> Sequence[InContext]:
    seen = []
    followed = await follow_up(endpoint)
    if theirs := followed.first.reply.context_id:
        seen.append(InContext(theirs, "the context that the agent gave", followed.sent))
    with suppress(Blocked):
        ours = await cancellation(endpoint)
        if ours.context_id and endpoint.is_current:
            seen.append(InContext(ours.context_id, "a context that we named", ours.sent))
    if not seen:
        raise Blocked("the agent gave no context and took none")
    return seen


@scenario(OPEN_INTERFACE, order=Order.LAST, case="later turns")
async def later_contexts(endpoint: Endpoint) -> Sequence[InContext]:
    seen = [
        InContext(turn.after.reply.context_id, "the context that the agent gave", turn.outcome)
        for turn in endpoint.later_turns
        if turn.after and turn.after.reply.context_id and not turn.continues_a_task
        if turn.outcome.succeeded
    ]
    if not seen:
        raise NotApplicable
    return seen


@scenario(OPEN_INTERFACE, order=Order.EARLY)
async def canceled_task(endpoint: Endpoint) -> Cancellation:
    seen, turn = await cancellation(endpoint), await first_turn(endpoint)
    if turn.reply.state in TERMINAL_STATES:
        _require_faithful_state(turn)
    return seen


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def every_reply(endpoint: Endpoint) -> Sequence[Outcome]:
    await endpoint.conversation()
    return endpoint.outcomes


@dataclass(frozen=True)
class Retrieval:
    turn: AnsweredPrompt
    known_to: Outcome | None
    """A later reply which shows that the agent still knows the task."""


def lost_while_running(seen: FollowUp, prompt: Prompt, work_seconds: float) -> list[Retrieval]:
    """GetTask did not find a task long before its work could have ended, so it was not purged."""
    is_lost = seen.first_poll is not None and is_error(seen.first_poll, ErrorCode.TASK_NOT_FOUND)
    is_early = NOTICEABLE_SECONDS + 2 * seen.seconds_to_first_poll < work_seconds
    turn = AnsweredPrompt(FOLLOW_UP, prompt, seen.sent, seen.stored)
    is_running = not seen.sent.reply.is_settled
    return [Retrieval(turn, None)] if is_lost and is_early and is_running and turn.is_purged else []


async def _reply_that_knows(endpoint: Endpoint, turn: AnsweredPrompt) -> Outcome | None:
    """A reply which shows that the agent still knows an ended task that GetTask did not find.

    That tells a task that was purged, which is legal, from a GetTask that does not work.
    """
    if not turn.is_purged or turn.reply.state not in TERMINAL_STATES:
        return None
    task = {"id": turn.reply.task_id}
    cancel = await endpoint.call(Operation.CANCEL, task)
    if not has_code(cancel, ErrorCode.TASK_NOT_CANCELABLE):
        return None
    of_no_task = await endpoint.call(Operation.CANCEL, {"id": unknown_id()})
    if has_code(of_no_task, ErrorCode.TASK_NOT_CANCELABLE):
        return None
    # A store may lag behind the reply.
    return None if (await endpoint.call(Operation.GET_TASK, task)).succeeded else cancel


@scenario(OPEN_INTERFACE)
async def retrievals(endpoint: Endpoint) -> Sequence[Retrieval]:
    turns = await first_turns(endpoint)
    seen = [Retrieval(turn, await _reply_that_knows(endpoint, turn)) for turn in turns]
    work_seconds = min(turn.outcome.exchange.seconds for turn in turns)
    with suppress(Blocked):
        seen += lost_while_running(await follow_up(endpoint), endpoint.prompt, work_seconds)
    return seen
