"""Can a caller follow and stop a task that is still at work?"""

from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Finding, Note, Remarks, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import require_task
from a2a_interop._subjects.calls.scenarios import OperationCall
from a2a_interop._subjects.diagnosis import call_failure_kind
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.tasks import running_task_scenarios
from a2a_interop._subjects.tasks.cancel_scenarios import CANCELLATIONS
from a2a_interop._subjects.tasks.running_task_scenarios import Canceled, Polled
from a2a_interop._subjects.tasks.scenarios import Cancellation
from a2a_interop._text import quote
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, State
from a2a_interop._wire.refusals import is_denied, is_error


def unexpected_end(expected: str, call: OperationCall) -> Finding:
    message = f"expected {expected}, got {call.received.describe()}"
    return Finding(message, call.exchanges, call_failure_kind(call.received, call.exchanges))


def ends_with(call: OperationCall, expected: str) -> bool:
    return call.state == State.COMPLETED and call.received.answer.rstrip() == expected


@check("task/polling", on=running_task_scenarios.POLLED, level=INTEROP, spec="3.5.1")
def polling(seen: Polled) -> Remarks:
    """A caller starts a task without waiting, sees it at work, and later fetches its answer.

    Fix: Honour returnImmediately, go on with the work, and keep its result for GetTask.
    """
    if not (seen.while_running and seen.at_the_end):
        yield unexpected_end("a task that is under way, at once", seen.started)
    elif not running_task_scenarios.is_under_way(seen.while_running):
        yield unexpected_end("GetTask to show the task at work", seen.while_running)
    elif not ends_with(seen.at_the_end, seen.expected):
        yield unexpected_end(f"GetTask to give {quote(seen.expected)} in the end", seen.at_the_end)
    yield Note("GetTask showed the task at work, and then its answer")


@check("task/cancel-stops-work", on=running_task_scenarios.CANCELED, level=INTEROP, spec="3.1.5")
def cancel_stops_work(seen: Canceled) -> Remarks:
    """A task that is canceled while its model is at work never calls its tool.

    Two tasks wait in the model, and one is canceled. Both are then released together, so the
    server's own count must show one tool call.

    Fix: Interrupt the agent on CancelTask, and do not only change the task's state.
    """
    if seen.canceled.state != State.CANCELED:
        yield unexpected_end("a canceled task", seen.canceled)
    elif seen.tool_calls != 1:
        fault = "the canceled task called its tool" if seen.tool_calls else "the other stopped too"
        message = f"expected one of two tasks to stop, and {fault}"
        yield Finding(message, seen.canceled.exchanges, FailureKind.CONTENT)
    yield Note("the canceled task never called its tool, and the other one did")


def _cancel_and_later(seen: Cancellation) -> tuple[Outcome, Outcome]:
    require_task(seen.sent)
    if seen.cancel is None or seen.later is None:
        raise Blocked("the task had ended before we could cancel it")
    return seen.cancel, seen.later


@check("task/cancel", on=CANCELLATIONS, level=MUST, spec="3.1.5")
def cancel(seen: Cancellation) -> Remarks:
    """CancelTask gives the task or a proper refusal, and a canceled task stays canceled.

    Fix: Stop the work and store the task as canceled, or refuse with TaskNotCancelableError.
    """
    outcome, later = _cancel_and_later(seen)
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


@check("task/cancel-takes-effect", on=CANCELLATIONS, level=SHOULD, spec="3.1.5")
def takes_effect(seen: Cancellation) -> Remarks:
    """A task whose cancellation was accepted does not simply go on, or stay as it was.

    A reply with a task that has ended otherwise may be a race, unless our script held the task.

    Fix: If the task cannot be stopped, say so with TaskNotCancelableError.
    """
    outcome, later = _cancel_and_later(seen)
    if not outcome.succeeded:
        raise Blocked("the agent did not accept the cancellation")
    has_had_time = later.reply.is_settled or (seen.is_overdue and later.succeeded)
    # One that was said to be canceled, and is not, fails task/cancel.
    went_on = has_had_time and State.CANCELED not in (outcome.reply.state, later.reply.state)
    has_ended = outcome.reply.state in TERMINAL_STATES
    if has_ended and went_on and not seen.was_held:
        raise Blocked("the task may have ended before the agent could cancel it")
    if went_on:
        message = f"expected an accepted cancellation to stop the task, got {later.reply.state}"
        yield Finding(message, [outcome.exchange, later.exchange])
