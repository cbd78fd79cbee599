"""Requests about a task that an agent must refuse."""

from a2a_interop._core import MUST, Remarks, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._subjects.tasks import refusal_scenarios
from a2a_interop._subjects.tasks.refusal_scenarios import EndedTask
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, ErrorCode


@check("task/not-found", on=refusal_scenarios.unknown_task, level=MUST, spec="3.4.2")
def not_found(seen: Attempts) -> Remarks:
    """Each operation on a task that does not exist gives TaskNotFoundError.

    Fix: Answer an unknown task id with TaskNotFoundError, and never adopt a caller's id.
    """
    yield from wrong_refusals(seen, ErrorCode.TASK_NOT_FOUND)


@check("task/ended-takes-no-message", on=refusal_scenarios.ended_task, level=MUST, spec="3.1.1")
def ended_takes_no_message(task: EndedTask) -> Remarks:
    """A message to a task that has ended gives UnsupportedOperationError (in 0.3, any error).

    Fix: Refuse a message to a task in a terminal state with UnsupportedOperationError.
    """
    seen = task.attempt("a message to", task.message)
    is_legacy = any(each.dialect.version == LEGACY for each in seen.outcomes.values())
    others = [code for code in ErrorCode if is_legacy and code is not ErrorCode.INTERNAL]
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION, *others)


@check("task/ended-not-cancelable", on=refusal_scenarios.ended_task, level=MUST, spec="3.1.5")
def ended_not_cancelable(task: EndedTask) -> Remarks:
    """CancelTask on a task that has ended gives TaskNotCancelableError.

    An agent that cancels nothing may give UnsupportedOperationError.

    Fix: Refuse to cancel a task in a terminal state with TaskNotCancelableError.
    """
    seen = task.attempt("cancelling", task.cancel)
    yield from wrong_refusals(seen, ErrorCode.TASK_NOT_CANCELABLE, ErrorCode.UNSUPPORTED_OPERATION)


@check("task/context-mismatch", on=refusal_scenarios.mismatched_context, level=MUST, spec="3.4.3")
def context_mismatch(outcome: Outcome) -> Remarks:
    """A message whose contextId is not that of its task is refused.

    Fix: Compare the message's contextId with its task's, and refuse the message if they differ.
    """
    if outcome.error is None:
        yield unexpected("an error for a contextId that is not the task's", outcome)
