"""Requests about a task that an agent must refuse."""

from dataclasses import replace

from a2a_interop._core import MUST, SHOULD, Finding, Remarks, check
from a2a_interop._subjects.findings import unless_unproven, wrong_refusals
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._subjects.tasks import refusal_scenarios
from a2a_interop._subjects.tasks.refusal_scenarios import EndedTask, Refusals
from a2a_interop._wire.protocol import LEGACY, ErrorCode, Operation
from a2a_interop._wire.refusals import is_crash, is_error


def judge_refusals(seen: Refusals, code: ErrorCode, *others: ErrorCode) -> Remarks:
    """0.3 only recommends which of its errors a refusal gives (its 8.2)."""
    levels = {
        id(outcome.exchange): in_0_3(SHOULD, outcome)
        for outcome in seen.attempts.outcomes.values()
        if outcome.error
        and not (is_crash(outcome) or is_error(outcome, ErrorCode.METHOD_NOT_FOUND))
    }
    for remark in unless_unproven(wrong_refusals(seen.attempts, code, *others), seen.unproven):
        if isinstance(remark, Finding):
            yield replace(remark, level=levels.get(id(remark.exchanges[0])))
        else:
            yield remark


@check("task/not-found", on=refusal_scenarios.unknown_task, level=MUST, spec="3.4.2")
def not_found(seen: Refusals) -> Remarks:
    """Each operation on a task that does not exist gives TaskNotFoundError.

    An operation that does not find a task of ours either blocks the check. In 0.3, a refusal with
    another code is a `should`.

    Fix: Answer an unknown task id with TaskNotFoundError, and never adopt a caller's id.
    """
    yield from judge_refusals(seen, ErrorCode.TASK_NOT_FOUND)


@check("task/ended-takes-no-message", on=refusal_scenarios.ended_task, level=MUST, spec="3.1.1")
def ended_takes_no_message(task: EndedTask) -> Remarks:
    """A message to a task that has ended gives UnsupportedOperationError (in 0.3, any error).

    Fix: Refuse a message to a task in a terminal state with UnsupportedOperationError.
    """
    seen = task.attempt("a message to", Operation.SEND)
    is_legacy = any(each.dialect.version == LEGACY for each in seen.attempts.outcomes.values())
    others = [code for code in ErrorCode if is_legacy and code is not ErrorCode.INTERNAL]
    yield from judge_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION, *others)


@check("task/ended-not-cancelable", on=refusal_scenarios.ended_task, level=MUST, spec="3.1.5")
def ended_not_cancelable(task: EndedTask) -> Remarks:
    """CancelTask on a task that has ended gives TaskNotCancelableError.

    An agent that cancels nothing may give UnsupportedOperationError. One error for every task, even
    one that does not exist, blocks the check. In 0.3, a refusal with another code is a `should`.

    Fix: Refuse to cancel a task in a terminal state with TaskNotCancelableError.
    """
    seen = task.attempt("cancelling", Operation.CANCEL)
    yield from judge_refusals(seen, ErrorCode.TASK_NOT_CANCELABLE, ErrorCode.UNSUPPORTED_OPERATION)
