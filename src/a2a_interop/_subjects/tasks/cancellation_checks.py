"""CancelTask on a task that is still running."""

from collections.abc import Iterator

from a2a_interop._core import MUST, SHOULD, Blocked, Finding, check
from a2a_interop._subjects.calls.prompts import NO_TASK, has_task
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.tasks.scenarios import Cancellation, canceled_task
from a2a_interop._text import quote
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, State
from a2a_interop._wire.refusals import is_denied, is_error


def _cancelled(seen: Cancellation) -> tuple[Outcome, Outcome]:
    if not has_task(seen.sent):
        raise Blocked(NO_TASK if seen.sent.succeeded else f"got {seen.sent.describe()}")
    if seen.cancel is None or seen.later is None:
        raise Blocked("the task had ended before we could cancel it")
    return seen.cancel, seen.later


@check(
    "task/cancel",
    on=canceled_task,
    level=MUST,
    spec="3.1.5",
    fix="Stop the work and store the task as canceled, or refuse with TaskNotCancelableError.",
)
def cancel(seen: Cancellation) -> Iterator[Finding]:
    """CancelTask gives the task or a proper refusal, and a canceled task stays canceled."""
    outcome, later = _cancelled(seen)
    refusals = [ErrorCode.TASK_NOT_CANCELABLE, ErrorCode.UNSUPPORTED_OPERATION]
    if not later.succeeded:
        refusals.append(ErrorCode.TASK_NOT_FOUND)
    if is_error(outcome, *refusals) or is_denied(outcome):
        raise Blocked(f"the agent declined to cancel, as it may: {outcome.describe()}")
    if outcome.error and later.reply.state in TERMINAL_STATES - {State.CANCELED}:
        raise Blocked("the task had ended before we could cancel it")
    if not outcome.succeeded:
        yield unexpected("the canceled task or TaskNotCancelableError", outcome)
    elif outcome.reply.task_id not in ("", seen.sent.reply.task_id):
        message = f"expected the task that we canceled, got {quote(outcome.reply.task_id)}"
        yield Finding(message, [outcome.exchange])
    elif outcome.reply.state == State.CANCELED and later.reply.state not in ("", State.CANCELED):
        message = f"expected a canceled task to stay so, and GetTask gave {later.reply.state}"
        yield Finding(message, [outcome.exchange, later.exchange])


@check(
    "task/cancel-takes-effect",
    on=canceled_task,
    level=SHOULD,
    spec="3.1.5",
    fix="If the task cannot be stopped, say so with TaskNotCancelableError.",
)
def takes_effect(seen: Cancellation) -> Iterator[Finding]:
    """A task whose cancellation was accepted does not simply go on to its end."""
    outcome, later = _cancelled(seen)
    if not outcome.succeeded:
        raise Blocked("the agent did not accept the cancellation")
    went_on = later.reply.is_settled and later.reply.state != State.CANCELED
    if outcome.reply.state not in TERMINAL_STATES and went_on:
        message = f"expected an accepted cancellation to stop the task, got {later.reply.state}"
        yield Finding(message, [outcome.exchange, later.exchange])
