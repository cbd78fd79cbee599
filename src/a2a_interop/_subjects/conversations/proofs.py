"""Trials of the checks on conversations, failures and overlapping calls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from a2a_interop._core.case import probes
from a2a_interop._faults.altered_pair import misreading, pair_proof
from a2a_interop._faults.scripted_servers import editing_messages, serving
from a2a_interop._kit.driving import Call, Seen, Send
from a2a_interop._reference.caller import connect
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._subjects.conversations import checks
from a2a_interop._subjects.conversations import scenarios as turns
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import State
from a2a_interop._wire.reply import text_of

_MEMORY = probes(turns.REMEMBERING, checks.memory)
_APART = probes(turns.NEW_CONTEXT, checks.contexts_apart)
_QUESTION = probes(turns.QUESTIONED[0], checks.input_required)
_FAILURE = probes(turns.FAILING, checks.failure_reported, checks.failure_private)
_CONCURRENT = probes(turns.OVERLAPPING, checks.concurrent)


@asynccontextmanager
async def _forgetting_ids(call: Call) -> AsyncIterator[Send]:
    async def send(message: Json, seen: Seen) -> None:
        async with connect(call) as send_afresh:
            await send_afresh(message, seen)

    yield send


class _Wordless(FullAgent):
    async def _work(self, task: Task, parts: list[Json]) -> None:
        if text_of(parts).startswith("question"):
            task.set_state(State.INPUT_REQUIRED)
        else:
            await super()._work(task, parts)


class _AskingInData(FullAgent):
    async def _work(self, task: Task, parts: list[Json]) -> None:
        await super()._work(task, parts)
        if task.state is State.INPUT_REQUIRED:
            message = task.status["message"]
            call = {"id": new_id(), "args": {"question": text_of(message["parts"])}}
            message["parts"] = [{"data": call}]


class _LeakingInPassing(FullAgent):
    async def _work(self, task: Task, parts: list[Json]) -> None:
        if (turn := self._script.turn([text_of(parts)])).then == "raise":
            task.set_state(State.WORKING, turn.text)
        await super()._work(task, parts)


class _SharingItsPrompt(FullAgent):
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
        [*_MEMORY, *_APART, *_QUESTION, *_FAILURE, *_CONCURRENT],
    ),
    pair_proof("a server that asks in a data part", _QUESTION, server=serving(_AskingInData)),
    pair_proof(
        "a client that forgets a conversation's ids",
        [*_MEMORY, *_QUESTION],
        {"task/memory": "it had none", "task/input-required": "continue the waiting task"},
        client=_forgetting_ids,
    ),
    pair_proof(
        "a server with one conversation for everyone",
        _APART,
        {"task/contexts-apart": "in a new conversation"},
        server=editing_messages(lambda message: message.update(contextId="everyone")),
    ),
    pair_proof(
        "a server that waits without its question",
        _QUESTION,
        {"task/input-required": "expected the question with the wait"},
        server=serving(_Wordless),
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
        server=serving(_LeakingInPassing),
    ),
    pair_proof(
        "a server whose calls share one prompt",
        _CONCURRENT,
        {"call/concurrent": "one got another's"},
        server=serving(_SharingItsPrompt),
    ),
]
