"""Agents that forget a context, mix up two, or go wrong in a conversation that the user wrote."""

import asyncio

from a2a_interop._faults.altered_server import GRPC, JSONRPC, JSONRPC_0_3, PUSH, REST
from a2a_interop._faults.conversing import BOOK, PAY, ConversingAgent, thorough_proof, with_examples
from a2a_interop._faults.proof import blocking, passing, proofs_about
from a2a_interop._faults.requests import message_of, refusing_if
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.protocol import LEGACY, Binding, Dialect, ErrorCode, State

_MEMORY, _APART, _AT_ONCE = "task/memory", "task/contexts-apart", "call/concurrent"
_NEXT = "task/next-turn"
_memory = proofs_about("memory", thorough_proof)
_BOOKING = {
    "name": "booking",
    "turns": [
        {"text": BOOK, "state": "input-required", "contains": "how many"},
        {"text": "Two, for GUEST23456", "contains": "guest23456", "state": "completed"},
        {"text": "What did I say earlier?", "contains": "guest23456"},
    ],
}
_conversation = proofs_about(
    "conversation",
    thorough_proof,
    target={"thorough": False, "examples": False, "conversations": [_BOOKING]},
)


class _Forgets(ConversingAgent):
    def memory_of(self, task: Task) -> list[str]:
        return self.heard[task.id]


class _HasOneMemory(ConversingAgent):
    def memory_of(self, task: Task) -> list[str]:
        return self.heard[""]


class _KeepsTheLatestPrompt(ConversingAgent):
    async def answer(self, task: Task, prompt: str) -> None:
        self.latest = self.words_for(task, prompt)
        await asyncio.sleep(8)
        task.add_chunk(new_id(), [{"text": self.latest}], last=True)
        task.set_state(State.COMPLETED)


class _HasRoomForOne(ConversingAgent):
    seconds, is_busy = 8, False

    async def answer(self, task: Task, prompt: str) -> None:
        if "repeat it back" not in prompt:
            await super().answer(task, prompt)
        elif self.is_busy:
            task.set_state(State.FAILED, "The session is in use.")
        else:
            self.is_busy = True
            await super().answer(task, prompt)
            self.is_busy = False


def _saying(words: str) -> type[ConversingAgent]:
    class Saying(ConversingAgent):
        def words_for(self, task: Task, prompt: str) -> str:
            return words

    return Saying


class _DeclinesOnce(ConversingAgent):
    def words_for(self, task: Task, prompt: str) -> str:
        words = super().words_for(task, prompt)
        return "I would rather not repeat that." if len(self.memory_of(task)) == 2 else words


class _NotesStreams(ConversingAgent):
    def _start(self, request: Request) -> Task:
        task = super()._start(request)
        self.heard["streamed"] += [task.id] * request.operation.streams
        return task


class _ForgetsWhatWasStreamed(_NotesStreams):
    def memory_of(self, task: Task) -> list[str]:
        return self.heard[task.id if task.id in self.heard["streamed"] else task.context_id]


class _AnswersTheFirstTurn(ConversingAgent):
    def words_for(self, task: Task, prompt: str) -> str:
        self.memory_of(task).append(super().words_for(task, prompt))
        return self.memory_of(task)[1]


class _CreatesItsSessionAgain(_NotesStreams):
    async def answer(self, task: Task, prompt: str) -> None:
        if self.memory_of(task) and task.id in self.heard["streamed"]:
            task.set_state(State.FAILED, "The session already exists.")
        else:
            await super().answer(task, prompt)


class _EmptyAfterAQuestion(ConversingAgent):
    async def answer(self, task: Task, prompt: str) -> None:
        if len(task.history) == 1:
            await super().answer(task, prompt)
        else:
            task.set_state(State.COMPLETED)


PROOFS = [
    passing(
        thorough_proof(
            "an agent that does all that callers do",
            dialects=[JSONRPC, REST, JSONRPC_0_3],
            capabilities=PUSH,
            card=with_examples(BOOK, PAY, "Say hello"),
            target={"conversations": [_BOOKING]},
        ),
        *(_MEMORY, _APART, _NEXT, "task/conversation", "task/waiting-ends", "card/examples"),
    ),
    passing(_memory("over gRPC", dialects=[GRPC, Dialect(Binding.GRPC, LEGACY)]), _MEMORY, _APART),
    _memory("the context's id is kept, and its turns are not", {_MEMORY: "no word"}, base=_Forgets),
    _memory("one for all contexts", {_APART: "got another's"}, base=_HasOneMemory),
    _memory("overlapping calls share state", {_APART: "another's"}, base=_KeepsTheLatestPrompt),
    _memory("overlapping calls fail", {_AT_ONCE: "session is in use"}, base=_HasRoomForOne),
    _memory("a streamed turn is not kept", {_MEMORY: "no word"}, base=_ForgetsWhatWasStreamed),
    _memory("each turn gets the first's answer", {_NEXT: "only that"}, base=_AnswersTheFirstTurn),
    _memory(
        "a streamed second turn fails", {_NEXT: "already exists"}, base=_CreatesItsSessionAgain
    ),
    _memory(
        "a reference to a task crashes",
        {_NEXT: "referenceTaskIds"},
        before=refusing_if(
            lambda request: "referenceTaskIds" in message_of(request), ErrorCode.INTERNAL, "oops"
        ),
    ),
    blocking(_memory("one answer to all", base=_saying("I look up codes.")), _MEMORY, _APART),
    blocking(_memory("the model declines", base=_saying("I can't share code words.")), _MEMORY),
    passing(_memory("the model declines once", base=_DeclinesOnce), _MEMORY),
    passing(_conversation("a booking"), "task/conversation"),
    _conversation("the third turn forgets", {"task/conversation": "in turn 3"}, base=_Forgets),
    _conversation(
        "the wire checks read it too",
        {"task/conversation": "in turn 2", "carrier/not-empty": "an empty one"},
        base=_EmptyAfterAQuestion,
    ),
]
