"""The life of the tasks that we start."""

from contextlib import suppress

from a2a_interop._conformance.topic import line_topic
from a2a_interop._core.check import Blocked, Unsupported
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.opening import unknown_id
from a2a_interop._subjects.calls import prompts as talks
from a2a_interop._subjects.rpc import checks as refusals
from a2a_interop._subjects.rpc.shape_checks import why_unreadable
from a2a_interop._subjects.tasks import cancellation_checks as cancellation
from a2a_interop._subjects.tasks import checks as tasks
from a2a_interop._subjects.tasks import listing_checks as listing
from a2a_interop._subjects.tasks import scenarios as lifecycle
from a2a_interop._subjects.tasks.listing_scenarios import list_ours, list_within
from a2a_interop._subjects.tasks.scenarios import FollowUp
from a2a_interop._wire.card import declares
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, TERMINAL_STATES, Operation, State


async def _follow_up(session: Session, endpoint: Endpoint) -> FollowUp:
    streams = declares(session.card, "streaming")
    return await lifecycle.follow_up(endpoint, session.target.prompts[0], streams=streams)


@line_topic(tasks.retrievable)
async def retrieval(session: Session, endpoint: Endpoint) -> None:
    streams = declares(session.card, "streaming")
    seen = await talks.first_turns(endpoint, session.target.prompts[0], streams=streams)
    traces = [await lifecycle.trace_of_lost_task(endpoint, turn) for turn in seen]
    retrievals = list(map(tasks.Retrieval, seen, traces))
    work_seconds = min(turn.outcome.exchange.seconds for turn in seen)
    with suppress(Blocked):
        followed = await _follow_up(session, endpoint)
        retrievals += tasks.lost_while_running(followed, seen[0].prompt, work_seconds)
    session.judge(retrievals)


@line_topic(tasks.blocking, tasks.context_given)
async def first_task(session: Session, endpoint: Endpoint) -> None:
    turn = await talks.first_turn(endpoint, session.target.prompts[0])
    session.judge(turn)
    if turn.reply.state == State.INPUT_REQUIRED:
        session.judge(turn, tasks.question_given)


@line_topic(tasks.finishes)
async def background_work(session: Session, endpoint: Endpoint) -> None:
    turn = await talks.first_turn(endpoint, session.target.prompts[0])
    is_stuck = turn.stored is not None and not turn.reply.is_settled
    polled = turn.stored if is_stuck else (await _follow_up(session, endpoint)).stored
    if polled is None:
        raise Blocked("the agent started no task in the background")
    if cause := polled.succeeded and why_unreadable(polled):
        raise cause
    if turn.stored and turn.stored.reply.state not in ("", turn.reply.state):
        raise Blocked("GetTask does not follow the task's state", "carrier/agreement")
    session.judge(polled)


@line_topic(tasks.return_immediately)
async def not_waiting(session: Session, endpoint: Endpoint) -> None:
    if endpoint.dialect.version == CURRENT:
        session.judge(await _follow_up(session, endpoint))


@line_topic(tasks.context_kept)
async def contexts(session: Session, endpoint: Endpoint) -> None:
    seen = []
    followed = await _follow_up(session, endpoint)
    if theirs := followed.first.reply.context_id:
        seen.append(tasks.InContext(theirs, "the context that the agent gave", followed.sent))
    with suppress(Blocked):
        ours = await lifecycle.cancellation(endpoint)
        if ours.context_id and endpoint.dialect.version == CURRENT:
            seen.append(tasks.InContext(ours.context_id, "a context that we named", ours.sent))
    if not seen:
        raise Blocked("the agent gave no context and took none")
    session.judge(seen)


@line_topic(cancellation.cancel, cancellation.takes_effect)
async def cancelling(session: Session, endpoint: Endpoint) -> None:
    seen = await lifecycle.cancellation(endpoint)
    turn = await talks.first_turn(endpoint, session.target.prompts[0])
    has_ended = turn.reply.state in TERMINAL_STATES
    if has_ended and turn.stored and turn.stored.reply.state not in ("", turn.reply.state):
        raise Blocked("GetTask does not follow the task's state", "carrier/agreement")
    session.judge(seen)


@line_topic(tasks.history_length)
async def history(session: Session, endpoint: Endpoint) -> None:
    turn = await talks.first_task(endpoint, session.target.prompts[0])
    if turn.stored is None or not turn.stored.succeeded:
        raise Blocked(
            "the agent no longer gives the task", None if turn.is_purged else "task/retrievable"
        )
    # In 0.3 a length of 0 may be read as unset.
    lengths = (0, 1) if endpoint.dialect.version == CURRENT else (1,)
    trimmed = [
        (n, await endpoint.call(Operation.GET_TASK, {"id": turn.reply.task_id, "historyLength": n}))
        for n in lengths
    ]
    if endpoint.client.offers(Operation.LIST_TASKS) and turn.reply.context_id:
        trimmed.append((0, await list_within(endpoint, turn.reply.context_id, historyLength=0)))
    with suppress(Blocked):
        trimmed.append((1, (await _follow_up(session, endpoint)).sent))
    session.judge(tasks.Histories(turn.stored.reply.history, trimmed))


@line_topic(
    listing.answers,
    listing.complete,
    listing.filters,
    listing.artifacts,
    listing.order,
    listing.pages,
)
async def listed(session: Session, endpoint: Endpoint) -> None:
    if not endpoint.client.offers(Operation.LIST_TASKS):
        raise Unsupported(f"{endpoint.dialect} has no ListTasks")
    first = await talks.first_turn(endpoint, session.target.prompts[0])
    fetched: list[Outcome | None] = [first.stored]
    with suppress(Blocked):
        fetched.append((await _follow_up(session, endpoint)).stored)
    context_id = first.reply.context_id or unknown_id()
    ours = {
        each.reply.task_id: each.result
        for each in fetched
        if each and each.succeeded and each.reply.context_id == context_id
    }
    seen = await list_ours(endpoint, context_id, ours, first.reply.state)
    if first.stored is None and not seen.plain.succeeded:
        raise Blocked(f"the agent makes no tasks, and lists none: {seen.plain.describe()}")
    session.judge(seen)


@line_topic(refusals.context_mismatch, tasks.continues, last=True)
async def further_messages(session: Session, endpoint: Endpoint) -> None:
    """Last, since an agent that takes one of these messages changes the task."""
    turn = await talks.first_task(endpoint, session.target.prompts[0])
    task_id = turn.reply.task_id
    if turn.reply.state != State.INPUT_REQUIRED:
        return
    if (await endpoint.call(Operation.GET_TASK, {"id": task_id})).reply.state != turn.reply.state:
        raise Blocked("the task no longer waits for input")
    if endpoint.dialect.version == CURRENT:
        params = endpoint.message(taskId=task_id, contextId=unknown_id())
        mismatched = await endpoint.call(Operation.SEND, params)
        session.judge(mismatched, refusals.context_mismatch)
        if mismatched.succeeded:
            raise Blocked("the task took the wrong message", refusals.context_mismatch.id)
    outcome = await endpoint.call(Operation.SEND, endpoint.message(taskId=task_id))
    session.judge(tasks.Continuation(turn.final, outcome), tasks.continues)
