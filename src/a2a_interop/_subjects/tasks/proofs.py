"""Agents that mishandle a task's life, its ids, its history or its listing."""

from contextlib import suppress

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import GRPC, JSONRPC, JSONRPC_0_3
from a2a_interop._faults.edits import Edit, setting, wherever, without
from a2a_interop._faults.proof import Proof, blocking, pair_proof, passing, proofs_about
from a2a_interop._faults.requests import (
    ignoring,
    in_messages,
    message_of,
    refusing,
    returns_immediately,
)
from a2a_interop._faults.work import ANSWER, agent_message, asks_first, ends_in, says, takes
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._subjects.tasks.running_task_checks import cancel_stops_work, polling
from a2a_interop._subjects.tasks.running_task_scenarios import CANCELED, POLLED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State

_task, _list, _refusal = proofs_about("task"), proofs_about("list"), proofs_about("refusal")


def _reworded(message: Json) -> None:
    message.update(messageId="stored", parts=[{"text": "The user says hello."}])


def _never_waits(request: Request) -> None:
    if request.operation is Operation.SEND:
        request.params.setdefault("configuration", {})["returnImmediately"] = True


def _without_context_of_task(message: Json) -> None:
    if "taskId" in message:
        message.pop("contextId", None)


def _one_artifact_id(task: Task, prompt: str) -> None:
    task.add_chunk(new_id(), [{"text": "First thing."}], last=True)
    says("Second one.")(task, prompt)


def _oldest_first(listed: Json) -> None:
    for day, task in enumerate(listed["tasks"], start=1):
        task["status"]["timestamp"] = f"2026-01-{day:02}T00:00:00Z"


class _DropsBackgroundWork(AlteredAgent):
    def _start(self, request: Request) -> Task:
        task = super()._start(request)
        if task.work and returns_immediately(request):
            task.work.cancel()
        return task


class _OneTaskId(AlteredAgent):
    """Its first task is shown under the id of every later one that has a context of its own."""

    def _edited(self, request: Request, result: Json) -> Json:
        if request.operation is Operation.STREAM:
            first = next(iter(self._tasks.values()))
            ids = {"task": "id"}.get(next(iter(result)), "taskId")
            return {kind: event | {ids: first.id} for kind, event in result.items()}
        return result


class _OldestHistory(AlteredAgent):
    def _get(self, request: Request) -> Json:
        task = self._find(request, "id").snapshot()
        return task | {"history": task["history"][: request.params.get("historyLength")]}


class _CancelIsOnlySaid(AlteredAgent):
    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        if task.state in (State.SUBMITTED, State.WORKING):
            return self._accept(task)
        return super()._cancel(request)

    def _accept(self, task: Task) -> Json:
        return task.snapshot() | {"status": {"state": State.CANCELED}}


class _CancelIsIgnored(_CancelIsOnlySaid):
    def _accept(self, task: Task) -> Json:
        running = task.snapshot()
        says(ANSWER)(task, "")
        return running


class _CancelComesTooLate(_CancelIsOnlySaid):
    def _accept(self, task: Task) -> Json:
        says(ANSWER)(task, "")
        return task.snapshot()


class _CancelCrashes(_CancelIsOnlySaid):
    def _accept(self, task: Task) -> Json:
        raise Refusal(ErrorCode.INTERNAL, "cancel is not written yet")


class _CancelingInNameOnly(AlteredAgent):
    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        task.set_state(State.CANCELED)
        return task.snapshot()


class _AnswerStartsAfresh(AlteredAgent):
    def _start(self, request: Request) -> Task:
        message = message_of(request)
        task = self._tasks.get(message.get("taskId", ""))
        if task and message.get("contextId") in (None, task.context_id):
            del message["taskId"]
        return super()._start(request)


def _needs_both_ids(message: Json) -> None:
    if "taskId" in message and "contextId" not in message:
        raise Refusal(ErrorCode.INVALID_PARAMS, "give the contextId too")


def _lone_task_id_starts_afresh(message: Json) -> None:
    if "contextId" not in message:
        message.pop("taskId", None)


class _AdoptsAnyTaskId(AlteredAgent):
    def _start(self, request: Request) -> Task:
        message = message_of(request)
        if message.get("taskId") not in self._tasks:
            message.pop("taskId", None)
        return super()._start(request)


class _ReopensTasks(AlteredAgent):
    def _start(self, request: Request) -> Task:
        try:
            return super()._start(request)
        except Refusal as refusal:
            if refusal.code is not ErrorCode.UNSUPPORTED_OPERATION:
                raise
        del request.params["message"]["taskId"]
        return super()._start(request)


class _CancelsAnything(AlteredAgent):
    def _cancel(self, request: Request) -> Json:
        with suppress(Refusal):
            return super()._cancel(request)
        return self._find(request, "id").snapshot()


def _listing(name: str, check: str, reason: str, edit: Edit) -> Proof:
    return _list(name, {check: reason}, after={Operation.LIST_TASKS: edit})


def _listing_without(parameter: str, fails: dict[str, str]) -> Proof:
    def before(request: Request) -> None:
        if request.operation is Operation.LIST_TASKS:
            request.params.pop(parameter, None)

    return _list(f"ignores {parameter}", fails, before=before)


PROOFS = [
    # Life
    _task("never waits", {"task/blocking": "to wait"}, before=_never_waits),
    _task(
        "always waits",
        {"task/return-immediately": "a finished one"},
        work=takes(2),
        before=ignoring("returnImmediately"),
    ),
    blocking(
        _task(
            "GetTask finds nothing",
            {"task/retrievable": "although CancelTask knows it"},
            before=refusing(ErrorCode.TASK_NOT_FOUND, Operation.GET_TASK),
        ),
        "task/not-found",
    ),
    _task(
        "background work is dropped",
        {"task/finishes": "still in"},
        base=_DropsBackgroundWork,
        capabilities={"streaming": False},
        target={"timeout": 4},
    ),
    _task(
        "waits without a question",
        {"task/question-given": "got none"},
        work=ends_in(State.INPUT_REQUIRED),
    ),
    _task(
        "waits without a question, and rewords our message in the history",
        {"task/question-given": "got none"},
        work=ends_in(State.INPUT_REQUIRED),
        results=wherever("role", _reworded),
    ),
    _task(
        "an answer starts afresh",
        {"task/continues": "to go on"},
        work=asks_first,
        base=_AnswerStartsAfresh,
        dialects=[JSONRPC, JSONRPC_0_3],
    ),
    passing(
        _task(
            "0.3 needs both ids to continue",
            work=asks_first,
            before=in_messages(_needs_both_ids),
            dialects=[JSONRPC_0_3],
        ),
        "task/continues",
    ),
    passing(
        _task(
            "0.3 reads a task's id only beside its context",
            before=in_messages(_lone_task_id_starts_afresh),
            dialects=[JSONRPC_0_3],
        ),
        "task/ended-takes-no-message",
    ),
    _task(
        "1.0 needs both ids to continue",
        {"task/continues": "give the contextId too", "task/not-found": "give the contextId too"},
        work=asks_first,
        before=in_messages(_needs_both_ids),
    ),
    _task("cancel is only said", {"task/cancel": "stay so"}, holds=True, base=_CancelIsOnlySaid),
    _task("cancel crashes", {"task/cancel": "-32603"}, holds=True, base=_CancelCrashes),
    _task(
        "cancel is ignored",
        {"task/cancel-takes-effect": State.COMPLETED},
        holds=True,
        base=_CancelIsIgnored,
    ),
    blocking(
        _task("the task ends as it is being canceled", holds=True, base=_CancelComesTooLate),
        "task/cancel-takes-effect",
    ),
    pair_proof(
        "a server whose GetTask has no artifacts",
        checks_on(POLLED[0], polling),
        "expected GetTask to give",
        after={Operation.GET_TASK: without("artifacts")},
    ),
    pair_proof(
        "a server that cancels in name only",
        checks_on(CANCELED[0], cancel_stops_work),
        "the canceled task called its tool",
        base=_CancelingInNameOnly,
    ),
    # Ids and history
    _task(
        "one id for all messages",
        {"task/message-ids": '"reply" again'},
        direct=lambda prompt: agent_message(ANSWER, messageId="reply"),
    ),
    _task(
        "a message with no context",
        {"task/message-ids": "got none"},
        direct=lambda prompt: agent_message(ANSWER),
        results=without("contextId"),
    ),
    _task(
        "a status message of another task",
        {"task/message-ids": "taskId"},
        work=says(ANSWER, remark="Anything else?"),
        results=wherever("role", setting("taskId", "another")),
    ),
    _task(
        "context is replaced",
        {"task/context-kept": "got one in"},
        before=in_messages(lambda message: "taskId" in message or message.pop("contextId", None)),
    ),
    _task(
        "context is not given",
        {"task/context-given": "contextId"},
        after={Operation.SEND: lambda result: result["task"].pop("contextId")},
    ),
    _task(
        "any context will do",
        {"task/context-mismatch": "a successful response"},
        work=asks_first,
        before=in_messages(_without_context_of_task),
    ),
    _task(
        "one id for all artifacts",
        {"task/unique-ids": "one id twice"},
        work=_one_artifact_id,
        results=setting("artifactId", "result"),
        capabilities={"streaming": False},
    ),
    _task(
        "two replicas, each with its own tasks", {"task/shared-store": "came and went"}, replicas=2
    ),
    _task("a task's id is used again", {"task/unique-ids": "again"}, base=_OneTaskId),
    _task(
        "history is never trimmed",
        {"task/history-length": "at most 0"},
        before=ignoring("historyLength"),
    ),
    _task(
        "history is trimmed at the wrong end",
        {"task/history-length": "an older one"},
        work=says(ANSWER, progress=["Looking."]),
        base=_OldestHistory,
    ),
    # Refusals
    _refusal(
        "an internal error for an unknown task",
        {"task/not-found": "GetTask with an unknown id"},
        instead={ErrorCode.TASK_NOT_FOUND: ErrorCode.INTERNAL},
        dialects=[GRPC],
    ),
    _refusal("any task id", {"task/not-found": "SendMessage"}, base=_AdoptsAnyTaskId),
    _refusal("reopens", {"task/ended-takes-no-message": "success"}, base=_ReopensTasks),
    _refusal("cancels", {"task/ended-not-cancelable": "success"}, base=_CancelsAnything),
    # Listing
    _list(
        "no such method",
        {"task/list": "-32601"},
        before=refusing(ErrorCode.METHOD_NOT_FOUND, Operation.LIST_TASKS),
    ),
    _listing("always empty", "task/list-complete", "lacks", setting("tasks", [])),
    _listing("empty token", "task/list-pages", "pages to hold", setting("nextPageToken", "")),
    _listing(
        "artifacts unasked",
        "task/list-artifacts",
        "no artifacts field",
        wherever("status", lambda task: task.setdefault("artifacts", [])),
    ),
    _listing_without("includeArtifacts", {"task/list-artifacts": "got none"}),
    _listing_without("contextId", {"task/list-filters": "others too"}),
    _listing_without("status", {"task/list-filters": "only tasks in"}),
    _listing_without("pageSize", {"task/list-pages": "at most 1"}),
    _listing_without(
        "pageToken", {"task/list-pages": "same task again", "task/list-token": "a page of"}
    ),
    _listing("oldest first", "task/list-order", "older one", _oldest_first),
]
