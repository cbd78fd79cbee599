"""SubscribeToTask."""

from contextlib import suppress
from dataclasses import replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    OPEN_INTERFACE,
    SHOULD,
    Blocked,
    Finding,
    NotApplicable,
    Remarks,
    Unsupported,
    check,
    scenario,
    thorough,
)
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import require_current, require_streaming, streamed
from a2a_interop._subjects.calls.readability import events_in, state_of, why_unreadable
from a2a_interop._subjects.findings import unexpected, why_denied
from a2a_interop._subjects.legacy_rules import in_0_3, is_left_out
from a2a_interop._subjects.streams.checks import early_end, left_open_too_long, require_sound
from a2a_interop._subjects.tasks.refusal_checks import judge_refusals
from a2a_interop._subjects.tasks.refusal_scenarios import EndedTask, ended_task
from a2a_interop._subjects.tasks.scenarios import FollowUp, follow_up
from a2a_interop._subjects.tasks.timing import open_stream, patience_of
from a2a_interop._subjects.tasks.waiting_scenarios import MOST_PROMPTS_TRIED, start_waiting
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect, ErrorCode, Operation
from a2a_interop._wire.refusals import is_denied, is_error
from a2a_interop._wire.reply import parts_of


@scenario(OPEN_INTERFACE)
async def subscriptions(endpoint: Endpoint) -> FollowUp:
    require_streaming(endpoint)
    seen = await follow_up(endpoint)
    require_sound(await streamed(endpoint))
    return seen


def _is_refused(outcome: Outcome) -> bool:
    """To hang up is a poor way to refuse, which the checks of refusals report."""
    hung_up = outcome.fault and outcome.fault.kind != "timeout" and not outcome.results
    return bool(outcome.error or hung_up)


def _was_taken_for_get_task(outcome: Outcome) -> bool:
    """With no route of its own, GET /v1/tasks/ID:subscribe asks for the task "ID:subscribe"."""
    is_by_get = (
        outcome.dialect == Dialect(Binding.REST, LEGACY) and outcome.exchange.method == "GET"
    )
    return is_by_get and outcome.exchange.status == 404


def _ran_on(seen: FollowUp) -> bool:
    """Whether the task outlived a refusal, by a GetTask that was later seen to follow it."""
    then, later = seen.after_refusal, seen.stored
    if then is None or later is None:
        return False
    return then.succeeded and not then.reply.is_settled and later.reply.is_settled


@check("stream/subscribe", on=subscriptions, level=MUST, spec="3.1.6")
def subscribe(seen: FollowUp) -> Remarks:
    """Two subscribers to a running task each get the task, then the same updates, to the end.

    In 0.3 the method is optional, other failures are `interop`, and that two subscribers get the
    same is a `should`.

    Fix: Send each subscriber the task as it stands, then every update, from its own queue.
    """
    is_running = _ran_on(seen)
    opened = [each for each in seen.subscriptions if not _is_refused(each)]
    refused = [each for each in seen.subscriptions if _is_refused(each) and not is_denied(each)]
    # An agent need not serve two streams at once (§3.5.2).
    if refused and not opened and (is_running or is_error(refused[0], ErrorCode.METHOD_NOT_FOUND)):
        if is_left_out(refused[0]) or _was_taken_for_get_task(refused[0]):
            raise Unsupported("the agent has no tasks/resubscribe, which is optional in 0.3")
        finding = unexpected(f"{Operation.SUBSCRIBE} to follow a running task", refused[0])
        yield replace(finding, level=in_0_3(INTEROP, refused[0]))
    elif not opened:
        raise Blocked("no task ran for long enough to subscribe to it")
    for outcome in opened:
        yield from _subscription_faults(outcome)
    if len(opened) == 2 and not any(map(early_end, opened)):
        # They joined at different moments, so only the ends of their streams can be compared.
        one, other = (reversed(_updates(each)) for each in opened)
        if any(a != b for a, b in zip(one, other, strict=False)):
            exchanges = [each.exchange for each in opened]
            message = "expected two subscribers to get the same updates"
            yield Finding(message, exchanges, level=in_0_3(SHOULD, opened[0]))


async def require_subscriptions(endpoint: Endpoint) -> None:
    subscribers, faults = await subscriptions(endpoint), []
    with suppress(Blocked):
        faults = list(subscribe.judge(subscribers))
    if faults:
        raise Blocked("no subscription works as it should", subscribe.id)


def _updates(outcome: Outcome) -> list[tuple[str, list[Json]]]:
    """Without timestamps and ids, which an agent may make as it writes each stream."""
    return [
        (state_of(event), parts_of(event.get("artifact")))
        for kind, event in events_in(outcome)
        if kind != "task"
    ]


def _subscription_faults(outcome: Outcome) -> Remarks:
    is_current = outcome.dialect.version == CURRENT
    events = events_in(outcome)
    if unreadable := why_unreadable(outcome):
        raise unreadable
    if is_current and events and events[0][0] != "task":
        message = f"expected the task as a subscription's first event, got {events[0][0]}"
        yield Finding(message, [outcome.exchange])
    # 0.3 does not say what a subscriber gets who comes just as the task ends.
    came_late = not is_current and not outcome.exchange.fault and not outcome.reply.state
    if not came_late and (finding := early_end(outcome) or left_open_too_long(outcome)):
        yield finding


@thorough(MOST_PROMPTS_TRIED)
async def waiting_subscription(endpoint: Endpoint) -> Outcome | None:
    """None if nothing came. We leave at the first event, since the stream may stay open."""
    require_current(endpoint)
    if not endpoint.declares("streaming"):
        raise NotApplicable
    params = {"id": (await start_waiting(endpoint)).reply.task_id}
    await require_subscriptions(endpoint)
    async with open_stream(endpoint, Operation.SUBSCRIBE, params, hangs_up=True) as stream:
        return await stream.first(await patience_of(endpoint))


@check("stream/waiting-subscribable", on=waiting_subscription, level=MUST, spec="3.1.6")
def waiting_subscribable(seen: Outcome | None) -> Remarks:
    """SubscribeToTask on a task that waits for input gives that task as its first event.

    Fix: Refuse a subscription only in a terminal state, and send the stored task first, whether or
    not any work is running.
    """
    expected = "a subscription to a waiting task to open with the task"
    if seen is None:
        yield Finding(f"expected {expected}, and nothing came", [], FailureKind.TIMEOUT)
    elif denied := why_denied(seen, "subscribe"):
        raise denied
    elif not seen.results:
        yield unexpected(expected, seen)
    elif not (events := events_in(seen)):
        yield Finding(f"expected {expected}, got an event with no wrapper", [seen.exchange])
    elif (kind := events[0][0]) != "task":
        yield Finding(f"expected {expected}, got {kind}", [seen.exchange])


@check("stream/ended-not-subscribable", on=ended_task, level=MUST, spec="3.1.6")
def ended_not_subscribable(task: EndedTask) -> Remarks:
    """SubscribeToTask on a task that has ended gives UnsupportedOperationError.

    That error for every task, even one that does not exist, blocks the check.

    Fix: Refuse to subscribe to a task in a terminal state with UnsupportedOperationError.
    """
    seen = task.attempt("a subscription to", Operation.SUBSCRIBE)
    yield from judge_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)
