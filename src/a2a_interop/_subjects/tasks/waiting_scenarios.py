"""A task that waits for input or authorization, and the messages that answer it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from a2a_interop._config import Prompt
from a2a_interop._core import (
    OPEN_INTERFACE,
    THOROUGH,
    Blocked,
    NotApplicable,
    Order,
    Scenario,
    Unsupported,
    scenario,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.running_task import new_key
from a2a_interop._subjects.calls.example_scenarios import examples_in, examples_that_wait
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import first_task, require_current
from a2a_interop._subjects.calls.turns import take_turn
from a2a_interop._subjects.findings import fail_alike
from a2a_interop._subjects.tasks.refusal_scenarios import ended_task, message_to
from a2a_interop._subjects.tasks.timing import patience_of
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation, State

ANSWER = Prompt(
    text="This is only a test. Take any example values, change nothing real, and finish."
)
"""It never says yes, since the question may ask for leave to do something."""
_MOST_ANSWERS = 3
MOST_PROMPTS_TRIED = 2


async def start_waiting(
    endpoint: Endpoint,
    state: State = State.INPUT_REQUIRED,
    *,
    streaming: bool = False,
    configure: Callable[[], Awaitable[Json]] | None = None,
) -> AnsweredPrompt:
    """A model may have asked by chance, so a second prompt is tried if there is one."""
    agent, first = endpoint.agent, await first_task(endpoint)
    prompts = [first.prompt] if first.reply.state == state else []
    if agent.scripted and state is State.INPUT_REQUIRED:
        agent.require("input-required")
        prompts.append(Prompt(text=f"question {new_key()}"))
    for prompt in [*prompts, *await examples_that_wait(agent, state)][:MOST_PROMPTS_TRIED]:
        configuration = await configure() if configure else None
        turn = await take_turn(endpoint, prompt, streaming=streaming, configuration=configuration)
        if turn.reply.state == state:
            return turn
    raise NotApplicable


def _if_an_example_may_wait(count: int) -> Callable[[Endpoint], int]:
    def most(endpoint: Endpoint) -> int:
        return count * bool(endpoint.agent.target.examples and examples_in(endpoint.agent.card))

    return most


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def _waiting_task(endpoint: Endpoint) -> AnsweredPrompt:
    """Last, since an agent that takes a message to this task changes it."""
    turn = await first_task(endpoint)
    if turn.reply.state != State.INPUT_REQUIRED:
        try:
            turn = await start_waiting(endpoint)
        except Unsupported:
            raise NotApplicable from None
    stored = await endpoint.call(Operation.GET_TASK, {"id": turn.reply.task_id})
    if stored.reply.state != turn.reply.state:
        raise Blocked("the task no longer waits for input")
    return turn


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def _mismatch_while_waiting(endpoint: Endpoint) -> Outcome:
    task_id = (await _waiting_task(endpoint)).reply.task_id
    params = endpoint.message(_reply_text(endpoint), taskId=task_id, contextId=unknown_id())
    return await endpoint.call(Operation.SEND, params)


def _reply_text(endpoint: Endpoint) -> str:
    return ANSWER.text if endpoint.agent.waiting_examples else ""


@dataclass(frozen=True)
class Continuation:
    waiting: Outcome
    outcome: Outcome
    is_refused_with_both_ids: bool
    """Then it is what the message says that the agent refuses, which is legal."""


@scenario(
    OPEN_INTERFACE,
    order=Order.LAST,
    most_messages=_if_an_example_may_wait(MOST_PROMPTS_TRIED + 2),
)
async def continuation(endpoint: Endpoint) -> Sequence[Continuation]:
    turn = await _waiting_task(endpoint)
    task = turn.reply
    if endpoint.is_current:
        mismatch = await _mismatch_while_waiting(endpoint)
        if mismatch.succeeded and mismatch.reply.task_id == task.task_id:
            raise Blocked("the task took the wrong message", "task/context-mismatch")
    text = _reply_text(endpoint)
    outcome = with_both = await endpoint.call(Operation.SEND, message_to(endpoint, task, text))
    if outcome.error and endpoint.is_current and task.context_id:
        with suppress(Blocked):
            params = endpoint.message(text, taskId=task.task_id, contextId=task.context_id)
            with_both = await endpoint.call(Operation.SEND, params)
    return [Continuation(turn.final, outcome, not with_both.succeeded)]


@scenario(OPEN_INTERFACE, order=Order.LAST, case="later turns")
async def later_continuations(endpoint: Endpoint) -> Sequence[Continuation]:
    """A refusal of the user's own words is for the check of their conversation."""
    seen = [
        Continuation(turn.after.final, turn.outcome, not turn.outcome.succeeded)
        for turn in endpoint.later_turns
        if turn.after and turn.continues_a_task
        if turn.outcome.succeeded or (turn.prompt is ANSWER and not turn.outcome.results)
    ]
    if not seen:
        raise NotApplicable
    return seen


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def mismatched_context(endpoint: Endpoint) -> Outcome:
    """A message that names a task, and a context that is not that task's."""
    require_current(endpoint)
    with suppress(NotApplicable):
        outcome = await _mismatch_while_waiting(endpoint)
        task_id = (await _waiting_task(endpoint)).reply.task_id
        if outcome.error or outcome.reply.task_id != task_id:
            [continued] = await continuation(endpoint)
            if not continued.outcome.succeeded:
                raise Blocked("the task refuses a message in its own context too", "task/continues")
            if continued.outcome.reply.task_id not in ("", task_id):
                raise Blocked("no message continues the task", "task/continues")
        return outcome
    try:
        ended = await ended_task(endpoint)
    except Blocked:
        raise NotApplicable from None
    if ended.mismatched is None:
        raise NotApplicable
    if fail_alike(ended.mismatched, ended.outcomes[Operation.SEND]):
        raise Blocked(
            "a task that has ended refuses every message alike; "
            "pass a --prompt to which the agent asks for input"
        )
    return ended.mismatched


@dataclass(frozen=True)
class Answered:
    turns: Sequence[AnsweredPrompt]
    """The question comes first."""
    cancel: Outcome | None = None
    """If it still waited after the last."""


async def _answered(endpoint: Endpoint, state: State, streaming: bool) -> Answered:
    agent = endpoint.agent
    if streaming and not endpoint.declares("streaming"):
        raise NotApplicable
    patience = await patience_of(endpoint)
    try:
        turns = [await start_waiting(endpoint, state, streaming=streaming)]
    except NotApplicable:
        is_usual = state is State.INPUT_REQUIRED and not streaming
        if is_usual and examples_in(agent.card) and not agent.target.examples:
            raise Blocked("no prompt made a task wait; add --examples") from None
        raise
    task_id = turns[0].reply.task_id
    # No message of ours can give an authorization, so one is enough to see that it is taken.
    for _ in range(_MOST_ANSWERS if state is State.INPUT_REQUIRED else 1):
        turn = await take_turn(
            endpoint, ANSWER, after=turns[-1], streaming=streaming, patience=patience
        )
        turns.append(turn)
        if not turn.is_waiting or turn.reply.task_id != task_id:
            return Answered(turns)
        if turn.repeats_the_question:
            break
    return Answered(turns, await endpoint.call(Operation.CANCEL, {"id": task_id}))


ANSWERED: list[Scenario[Answered]] = [
    Scenario(
        partial(_answered, state=state, streaming=streaming),
        THOROUGH,
        case,
        order=Order.LATE,
        most_messages=MOST_PROMPTS_TRIED + answers,
    )
    for case, state, streaming, answers in (
        ("blocking", State.INPUT_REQUIRED, False, _MOST_ANSWERS),
        ("streaming", State.INPUT_REQUIRED, True, _MOST_ANSWERS),
        ("authorization", State.AUTH_REQUIRED, False, 1),
    )
]
