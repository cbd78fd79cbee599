"""Proofs of the checks on conversations, failures and overlapping calls."""

import asyncio

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_client import around, misreading, starts_afresh
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.edits import without
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.requests import in_messages
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._subjects.conversations import checks, memory_checks
from a2a_interop._subjects.conversations.scenarios import FAILING, QUESTIONED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import State
from a2a_interop._wire.reply import text_of

_QUESTION = checks_on(QUESTIONED[0], checks.input_required)
_FAILURE = checks_on(FAILING, checks.failure_reported, checks.failure_private)


class _AskingInData(AlteredAgent):
    async def _work(self, task: Task, parts: list[Json]) -> None:
        await super()._work(task, parts)
        if task.state is State.INPUT_REQUIRED:
            message = task.status["message"]
            call = {"id": new_id(), "args": {"question": text_of(message["parts"])}}
            message["parts"] = [{"data": call}]


class _LeakingInPassing(AlteredAgent):
    async def _work(self, task: Task, parts: list[Json]) -> None:
        if (turn := self._script.turn([text_of(parts)])).then == "raise":
            task.set_state(State.WORKING, turn.text)
        await super()._work(task, parts)


class _SharingItsPrompt(AlteredAgent):
    """The first of the overlapping calls waits for a second, and then works on that one's parts."""

    _calls = 0
    _second: asyncio.Future[list[Json]]

    async def _work(self, task: Task, parts: list[Json]) -> None:
        self._calls += 1
        # The cell's plain call comes before them.
        if self._calls == 2:
            self._second = asyncio.get_running_loop().create_future()
            parts = await self._second
        elif self._calls == 3:
            self._second.set_result(parts)
        await super()._work(task, parts)


PROOFS = [
    pair_proof(
        "a pair that converses as it should",
        [
            memory_checks.memory,
            memory_checks.contexts_apart,
            *_QUESTION,
            *_FAILURE,
            memory_checks.concurrent,
        ],
    ),
    pair_proof("a server that asks in a data part", _QUESTION, base=_AskingInData),
    pair_proof(
        "a client that forgets a conversation's ids",
        [memory_checks.memory, *_QUESTION],
        {"task/memory": "it had none", "task/input-required": "continue the waiting task"},
        client=around(starts_afresh),
    ),
    pair_proof(
        "a server with one conversation for everyone",
        [memory_checks.contexts_apart],
        "in a new conversation",
        before=in_messages(lambda message: message.update(contextId="everyone")),
    ),
    pair_proof(
        "a server that waits without its question",
        _QUESTION,
        "expected the question with the wait",
        results=without("message"),
    ),
    pair_proof(
        "a client that takes any task for an answer",
        [*_QUESTION, *_FAILURE],
        {"task/input-required": "expected a wait", "task/failure-reported": "The agent failed."},
        client=misreading(lambda reply: reply.answer),
    ),
    pair_proof(
        "a server that masks its last word and leaks before it",
        _FAILURE,
        {"task/failure-private": "it is in an update"},
        base=_LeakingInPassing,
    ),
    pair_proof(
        "a server whose calls share one prompt",
        [memory_checks.concurrent],
        "one got another's",
        base=_SharingItsPrompt,
    ),
]
