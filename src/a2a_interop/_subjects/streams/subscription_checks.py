"""SubscribeToTask on a task that is still running."""

from collections.abc import Iterator

from a2a_interop._core.check import MUST, Blocked, Finding, check
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.rpc.shape_checks import why_unreadable
from a2a_interop._subjects.streams.checks import early_end, events_in, lingering, state_of
from a2a_interop._subjects.tasks.scenarios import FollowUp
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, ErrorCode, Operation
from a2a_interop._wire.refusals import is_denied, is_error
from a2a_interop._wire.reply import parts_of


def _is_refused(outcome: Outcome) -> bool:
    """To hang up is a poor way to refuse, which the checks of refusals report."""
    hung_up = outcome.fault and outcome.fault.kind != "timeout" and not outcome.results
    return bool(outcome.error or hung_up)


def _ran_on(seen: FollowUp) -> bool:
    """Whether the task outlived a refusal, by a GetTask that was later seen to follow it."""
    then, later = seen.after_refusal, seen.stored
    if then is None or later is None:
        return False
    return then.succeeded and not then.reply.is_settled and later.reply.is_settled


@check(
    "stream/subscribe",
    level=MUST,
    spec="3.1.6",
    fix="Send each subscriber the task as it stands, then every update, from its own queue.",
)
def subscribe(seen: FollowUp) -> Iterator[Finding]:
    """Two subscribers to a running task each get the task, then the same updates, to the end."""
    is_running = _ran_on(seen)
    opened = [each for each in seen.subscriptions if not _is_refused(each)]
    refused = [each for each in seen.subscriptions if _is_refused(each) and not is_denied(each)]
    # An agent need not serve two streams at once (§3.5.2).
    if refused and not opened and (is_running or is_error(refused[0], ErrorCode.METHOD_NOT_FOUND)):
        yield unexpected(f"{Operation.SUBSCRIBE} to follow a running task", refused[0])
    elif not opened:
        raise Blocked("no task ran for long enough to subscribe to it")
    for outcome in opened:
        yield from _subscription_faults(outcome)
    if len(opened) == 2 and not any(map(early_end, opened)):
        # They joined at different moments, so only the ends of their streams can be compared.
        one, other = (reversed(_updates(each)) for each in opened)
        if any(a != b for a, b in zip(one, other, strict=False)):
            exchanges = [each.exchange for each in opened]
            yield Finding("expected two subscribers to get the same updates", exchanges)


def _updates(outcome: Outcome) -> list[tuple[str, list[Json]]]:
    """Without timestamps and ids, which an agent may make as it writes each stream."""
    return [
        (state_of(event), parts_of(event.get("artifact")))
        for kind, event in events_in(outcome)
        if kind != "task"
    ]


def _subscription_faults(outcome: Outcome) -> Iterator[Finding]:
    is_current = outcome.dialect.version == CURRENT
    events = events_in(outcome)
    if unreadable := why_unreadable(outcome):
        raise unreadable
    if is_current and events and events[0][0] != "task":
        message = f"expected the task as a subscription's first event, got {events[0][0]}"
        yield Finding(message, [outcome.exchange])
    # 0.3 does not say what a subscriber gets who comes just as the task ends.
    came_late = not is_current and not outcome.exchange.fault and not outcome.reply.state
    if not came_late and (finding := early_end(outcome) or lingering(outcome)):
        yield finding
