"""Can a caller follow and stop a task that is still at work?"""

from collections.abc import Iterator

from a2a_interop._core import INTEROP, Finding, Note, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.driver_operations import OperationCall
from a2a_interop._subjects.diagnosis import failure_kind
from a2a_interop._subjects.tasks.running_task_scenarios import (
    CANCELED,
    POLLED,
    Canceled,
    Polled,
    is_under_way,
)
from a2a_interop._text import quote
from a2a_interop._wire.protocol import State


def unexpected_end(expected: str, call: OperationCall) -> Finding:
    message = f"expected {expected}, got {call.received.describe()}"
    return Finding(message, call.exchanges, failure_kind(call.received, call.exchanges))


def ends_with(call: OperationCall, expected: str) -> bool:
    return call.state == State.COMPLETED and call.received.answer == expected


@check(
    "task/polling",
    on=POLLED,
    level=INTEROP,
    spec="3.5.1",
    side=None,
    fix="Honour returnImmediately, go on with the work, and keep its result for GetTask.",
)
def polling(seen: Polled) -> Iterator[Finding | Note]:
    """A caller starts a task without waiting, sees it at work, and later fetches its answer."""
    if not (seen.while_running and seen.at_the_end):
        yield unexpected_end("a task that is under way, at once", seen.started)
    elif not is_under_way(seen.while_running):
        yield unexpected_end("GetTask to show the task at work", seen.while_running)
    elif not ends_with(seen.at_the_end, seen.expected):
        yield unexpected_end(f"GetTask to give {quote(seen.expected)} in the end", seen.at_the_end)
    yield Note("GetTask showed the task at work, and then its answer")


@check(
    "task/cancel-stops-work",
    on=CANCELED,
    level=INTEROP,
    spec="3.1.5",
    side=None,
    fix="Interrupt the agent on CancelTask, and do not only change the task's state.",
)
def cancel_stops_work(seen: Canceled) -> Iterator[Finding | Note]:
    """A task that is canceled while its model is at work never calls its tool.

    Two tasks wait in the model, and one is canceled. Both are then released together, so the
    server's own count must show one tool call.
    """
    if seen.canceled.state != State.CANCELED:
        yield unexpected_end("a canceled task", seen.canceled)
    elif seen.tool_calls != 1:
        fault = "the canceled task called its tool" if seen.tool_calls else "the other stopped too"
        yield Finding(
            f"expected one of two tasks to stop, and {fault}",
            seen.canceled.exchanges,
            FailureKind.CONTENT,
        )
    yield Note("the canceled task never called its tool, and the other one did")
