"""Agents that mishandle a waiting task, or a list of several pages."""

import asyncio

from a2a_interop._faults.altered_server import JSONRPC_0_3
from a2a_interop._faults.conversing import (
    BOOK,
    PAY,
    ConversingAgent,
    UnhurriedAgent,
    thorough_proof,
    with_examples,
)
from a2a_interop._faults.proof import agent_proof, blocking, passing, proofs_about
from a2a_interop._faults.requests import ignoring, message_of
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, State

_CONTINUES, _ENDS = "task/continues", "task/waiting-ends"
_EFFECT, _SUBSCRIBABLE = "task/cancel-takes-effect", "stream/waiting-subscribable"
_waiting = proofs_about("waiting", thorough_proof, card=with_examples(BOOK, PAY))


class _Waits(ConversingAgent):
    def waiting_task(self, request: Request, state: State = State.INPUT_REQUIRED) -> Task | None:
        task = self._tasks.get(message_of(request).get("taskId", ""))
        return task if task and task.state is state else None


def _starting_anew(state: State) -> type[ConversingAgent]:
    class StartsAnew(_Waits):
        def _start(self, request: Request) -> Task:
            if self.waiting_task(request, state):
                del message_of(request)["taskId"]
            return super()._start(request)

    return StartsAnew


class _RefusesWhileUnauthorized(_Waits):
    def _start(self, request: Request) -> Task:
        if self.waiting_task(request, State.AUTH_REQUIRED):
            raise Refusal(ErrorCode.UNSUPPORTED_OPERATION, "the task is not waiting for input")
        return super()._start(request)


class _RepliesAtOnce(_Waits):
    async def _send(self, request: Request) -> Json:
        if task := self.waiting_task(request):
            before = task.snapshot()
            self._start(request)
            return {"task": before}
        return await super()._send(request)


class _NeverResumes(ConversingAgent):
    async def answer(self, task: Task, prompt: str) -> None:
        if len(task.history) == 1:
            await super().answer(task, prompt)

    async def _send(self, request: Request) -> Json:
        if message_of(request).get("taskId"):
            return {"task": self._start(request).snapshot()}
        return await super()._send(request)


def _after_an_answer(state: State, remark: str) -> type[ConversingAgent]:
    class Stubborn(ConversingAgent):
        async def answer(self, task: Task, prompt: str) -> None:
            if task.history[0]["parts"][0]["text"] != BOOK:
                await super().answer(task, prompt)
            else:
                await asyncio.sleep(self.seconds)
                task.set_state(state, remark)

    return Stubborn


class _LosesItsDraft(ConversingAgent):
    async def _work(self, task: Task, parts: list[Json]) -> None:
        task.artifacts.clear()
        if self.read(parts) == BOOK:
            task.add_chunk(new_id(), [{"text": "These tables are free."}], last=True)
        await super()._work(task, parts)


class _CancelsOnlyWork(ConversingAgent):
    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        return task.snapshot() if task.state is State.INPUT_REQUIRED else super()._cancel(request)


class _CancelsWithNoLastState(UnhurriedAgent):
    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        if task.work and not task.work.done():
            task.work.cancel()
            return task.snapshot()
        return super()._cancel(request)


class _TrimsItsStore(ConversingAgent):
    def _list(self, request: Request) -> Json:
        page = super()._list(request)
        for task in (self._tasks[each["id"]] for each in page["tasks"]):
            if request.params.get("historyLength") in (0, "0") and task.state is State.COMPLETED:
                task.history.clear()
        return page


class _StartsOverOnAnUnknownToken(ConversingAgent):
    def _list(self, request: Request) -> Json:
        if request.params.get("pageToken") not in self._tasks:
            request.params.pop("pageToken", None)
        return super()._list(request)


class _OverlapsItsPages(ConversingAgent):
    def _list(self, request: Request) -> Json:
        page = super()._list(request)
        if page["nextPageToken"] and len(page["tasks"]) > 1:
            page["nextPageToken"] = page["tasks"][-1]["id"]
        return page


PROOFS = [
    passing(_waiting("a booking and a payment"), _CONTINUES, _ENDS, _SUBSCRIBABLE),
    passing(_waiting("the same in 0.3", dialects=[JSONRPC_0_3]), _CONTINUES, _ENDS),
    _waiting(
        "the answer starts another task",
        {_CONTINUES: "to go on"},
        base=_starting_anew(State.INPUT_REQUIRED),
        target={"thorough": False},
    ),
    _waiting(
        "the answer to a request for authorization starts another task",
        {_CONTINUES: "to go on"},
        base=_starting_anew(State.AUTH_REQUIRED),
    ),
    _waiting(
        "no message is taken without authorization",
        {_CONTINUES: "to take our answer"},
        base=_RefusesWhileUnauthorized,
    ),
    _waiting("the old question comes back", {_ENDS: "very status message"}, base=_RepliesAtOnce),
    _waiting(
        "the work never resumes",
        {_ENDS: "still in"},
        base=_NeverResumes,
        capabilities={"streaming": False},
    ),
    _waiting(
        "the session is lost",
        {_ENDS: "no such session"},
        base=_after_an_answer(State.FAILED, "There is no such session."),
    ),
    _waiting("an earlier artifact is lost", {_ENDS: "lost 1 artifact"}, base=_LosesItsDraft),
    _waiting("a cancellation does nothing", {_EFFECT: "INPUT_REQUIRED"}, base=_CancelsOnlyWork),
    thorough_proof(
        "cancel: the work stops, and the task stays working",
        {_EFFECT: "TASK_STATE_WORKING"},
        base=_CancelsWithNoLastState,
        capabilities={"streaming": False},
    ),
    thorough_proof(
        "list: it trims the stored task",
        {"task/reads-change-nothing": "lost history"},
        base=_TrimsItsStore,
        target={"thorough": False},
    ),
    blocking(
        _waiting(
            "it rightly asks again",
            base=_after_an_answer(State.INPUT_REQUIRED, "How many guests, as a number?"),
            card=with_examples(BOOK),
        ),
        _ENDS,
    ),
    agent_proof(
        "list: an unknown token gives the first page",
        {"task/list-token": "a page of"},
        base=_StartsOverOnAnUnknownToken,
    ),
    thorough_proof(
        "list: pages of two overlap", {"task/list-pages": "same task again"}, base=_OverlapsItsPages
    ),
    agent_proof(
        "task: 0.3 waits although blocking is false",
        {"task/return-immediately": "finished one"},
        base=ConversingAgent,
        work=lambda task, prompt: None,
        dialects=[JSONRPC_0_3],
        before=ignoring("returnImmediately"),
    ),
]
