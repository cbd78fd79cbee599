"""Agents that refuse a sound request as they do a wrong one, so that the refusal shows nothing."""

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.proof import blocking, passing, proofs_about
from a2a_interop._faults.requests import message_of, refusing, refusing_if, returns_immediately
from a2a_interop._faults.work import asks_first
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation

_control = proofs_about("control")
_ON_ENDED_TASKS = (
    "task/ended-takes-no-message",
    "task/ended-not-cancelable",
    "stream/ended-not-subscribable",
)


class _EndComesBeforeContext(AlteredAgent):
    def _start(self, request: Request) -> Task:
        task = self._tasks.get(message_of(request).get("taskId", ""))
        if task and task.state in TERMINAL_STATES:
            raise Refusal(ErrorCode.UNSUPPORTED_OPERATION, "the task has ended")
        return super()._start(request)


class _ForgetsEndedTasks(AlteredAgent):
    def _in_place_of(self, refusal: Refusal) -> Json:
        has_ended = str(refusal).startswith(("the task has ended", "the task is not waiting"))
        raise Refusal(ErrorCode.TASK_NOT_FOUND, "no such task") if has_ended else refusal

    def _get(self, request: Request) -> Json:
        if self._find(request, "id").state in TERMINAL_STATES:
            raise Refusal(ErrorCode.TASK_NOT_FOUND, "no such task")
        return super()._get(request)


def _names_a_task(request: Request) -> bool:
    return "taskId" in message_of(request)


PROOFS = [
    passing(
        _control("each refusal has its control", dialects=[JSONRPC, REST, JSONRPC_0_3]),
        *(*_ON_ENDED_TASKS, "task/not-found", "task/context-kept"),
    ),
    blocking(
        _control(
            "CancelTask finds nothing",
            {"task/ended-not-cancelable": "-32001"},
            before=refusing(ErrorCode.TASK_NOT_FOUND, Operation.CANCEL),
        ),
        "task/not-found",
    ),
    blocking(
        _control("ended tasks are forgotten", base=_ForgetsEndedTasks),
        *(*_ON_ENDED_TASKS, "task/not-found"),
    ),
    blocking(
        _control(
            "nothing is cancelable, not even an unknown task",
            {"task/not-found": "CancelTask"},
            before=refusing(ErrorCode.TASK_NOT_CANCELABLE, Operation.CANCEL),
        ),
        "task/ended-not-cancelable",
    ),
    blocking(
        _control("an ended task refuses every message alike", base=_EndComesBeforeContext),
        "task/context-mismatch",
    ),
    blocking(
        _control(
            "a waiting task refuses every message",
            {"task/continues": "-32602", "task/not-found": "SendMessage"},
            work=asks_first,
            before=refusing_if(_names_a_task, ErrorCode.INVALID_PARAMS, "no task ids"),
        ),
        "task/context-mismatch",
    ),
    blocking(
        _control(
            "every message that does not wait is refused",
            before=refusing_if(returns_immediately, ErrorCode.UNSUPPORTED_OPERATION, "just wait"),
        ),
        "task/context-kept",
    ),
    blocking(
        _control(
            "lists take no status",
            before=refusing_if(
                lambda request: "status" in request.params, ErrorCode.UNSUPPORTED_OPERATION, "no"
            ),
        ),
        "task/list-filters",
    ),
]
