"""The reference agent with its behaviour changed, in the JSON of 1.0 and so in every dialect."""

import asyncio
import copy
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Any, Self

from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import AGENT, ErrorCode, Operation, State
from a2a_interop._wire.reply import text_of

ANSWER = "I look up reference codes."
Work = Callable[[Task, str], Awaitable[None] | None]
_POLLS_BEFORE_RELEASE = 3


def says(*chunks: str | Json, remark: str | None = None) -> Work:
    """One artifact, in these chunks. `{prompt}` stands for the question."""

    def work(task: Task, prompt: str) -> None:
        artifact_id = new_id()
        for number, chunk in enumerate(chunks, start=1):
            part = {"text": chunk.replace("{prompt}", prompt)} if isinstance(chunk, str) else chunk
            task.add_chunk(artifact_id, [part], last=number == len(chunks))
        task.set_state(State.COMPLETED, remark)

    return work


def takes(seconds: float) -> Work:
    async def work(task: Task, prompt: str) -> None:
        started = datetime.fromisoformat(task.status["timestamp"])
        await asyncio.sleep(seconds)
        says(ANSWER)(task, prompt)
        # By the selftest's clock, which stands still while the machine is busy.
        task.status["timestamp"] = f"{started + timedelta(seconds=seconds):%FT%T.%f}"[:-3] + "Z"

    return work


def ends_in(state: State, remark: str | None = None) -> Work:
    return lambda task, prompt: task.set_state(state, remark)


def asks_first(task: Task, prompt: str) -> None:
    if len(task.history) == 1:
        task.set_state(State.INPUT_REQUIRED, "Which key?")
    else:
        says(ANSWER)(task, prompt)


def agent_message(text: str, **changes: object) -> Json:
    return {"messageId": new_id(), "role": AGENT, "parts": [{"text": text}], **changes}


def refusing(code: ErrorCode, *operations: Operation) -> Callable[[Request], None]:
    """A `before` hook."""

    def before(request: Request) -> None:
        if request.operation in operations:
            raise Refusal(code, "not here")

    return before


@dataclass(frozen=True)
class Alterations:
    work: Work | None = None
    """What it does with a message, in place of the script."""
    base: "type[AlteredAgent] | None" = None
    """A subclass, for what no hook can do."""
    holds: bool = False
    """A task that nobody waits for runs until it has two subscribers or was polled thrice."""
    direct: Callable[[str], Json] | None = None
    """Answers with this message, and makes no task."""
    before: Callable[[Request], object] | None = None
    """Edits each request's parameters in place, or refuses it."""
    after: Mapping[Operation, Callable[[Json], object]] = field(default_factory=dict)
    """Edits each result or event of an operation in place."""
    results: Callable[[Json], object] | None = None
    """Likewise, for all operations."""
    events: Callable[[list[Json]], Iterable[Json]] | None = None
    """Rearranges the whole stream of a streamed message."""
    instead: Mapping[ErrorCode, ErrorCode | Json] = field(default_factory=dict)
    """Another error, or a result, in place of a refusal."""

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        return cls(
            **{each.name: options.pop(each.name) for each in fields(cls) if each.name in options}
        )

    def agent(self, card: Json, script: Script) -> "AlteredAgent":
        return (self.base or AlteredAgent)(card, script, self)


class AlteredAgent(FullAgent):
    def __init__(self, card: Json, script: Script, alterations: Alterations) -> None:
        super().__init__(card, script)
        self._alterations = alterations
        self._releases: dict[str, asyncio.Event] = {}
        self._visits: Counter[tuple[str, Operation]] = Counter()

    async def call(self, request: Request) -> Json:
        try:
            result = self._preempt(request) or await super().call(request)
        except Refusal as refusal:
            return self._in_place_of(refusal)
        self._visit(request, Operation.GET_TASK, _POLLS_BEFORE_RELEASE)
        return self._edited(request, result)

    def stream(self, request: Request) -> AsyncIterator[Json]:
        try:
            direct = self._preempt(request)
            events = replay([direct]) if direct else super().stream(request)
        except Refusal as refusal:
            return replay([self._in_place_of(refusal)])
        self._visit(request, Operation.SUBSCRIBE, 2)
        return self._relay(request, events)

    async def _relay(self, request: Request, events: AsyncIterator[Json]) -> AsyncIterator[Json]:
        if self._alterations.events and request.operation is Operation.STREAM:
            events = replay(
                self._alterations.events([copy.deepcopy(each) async for each in events])
            )
        async for event in events:
            yield self._edited(request, event)

    def _preempt(self, request: Request) -> Json | None:
        if self._alterations.before:
            self._alterations.before(request)
        if not (self._alterations.direct and request.operation.sends_message):
            return None
        if request.operation.streams:
            self._require("streaming", ErrorCode.UNSUPPORTED_OPERATION)
        task = self._tasks.pop(self._start(request).id)
        message = self._alterations.direct(text_of(task.history[0]["parts"]))
        return {"message": {"contextId": task.context_id} | message}

    def _in_place_of(self, refusal: Refusal) -> Json:
        other = self._alterations.instead.get(refusal.code, refusal.code)
        if isinstance(other, ErrorCode):
            raise Refusal(other, str(refusal))
        return other

    def _edited(self, request: Request, result: Json) -> Json:
        result = copy.deepcopy(result)
        for edit in filter(
            None, (self._alterations.results, self._alterations.after.get(request.operation))
        ):
            edit(result)
        return result

    def _start(self, request: Request) -> Task:
        task = super()._start(request)
        configuration = as_object(request.params.get("configuration"))
        if self._alterations.holds and configuration.get("returnImmediately"):
            self._releases[task.id] = asyncio.Event()
        return task

    def _visit(self, request: Request, operation: Operation, enough: int) -> None:
        if request.operation is operation and (task_id := request.params["id"]) in self._releases:
            self._visits[task_id, operation] += 1
            if self._visits[task_id, operation] >= enough:
                self._releases[task_id].set()

    async def _work(self, task: Task, parts: list[Json]) -> None:
        if not self._alterations.work:
            await super()._work(task, parts)
            return
        task.set_state(State.WORKING)
        if release := self._releases.get(task.id):
            await release.wait()
        if waiting := self._alterations.work(task, text_of(parts)):
            await waiting


async def replay(events: Iterable[Json]) -> AsyncIterator[Json]:
    for event in events:
        yield event


def objects_in(value: object) -> list[Json]:
    """`value` and every object within it."""
    if isinstance(value, dict):
        return [value, *objects_in(list(value.values()))]
    return [each for item in value for each in objects_in(item)] if isinstance(value, list) else []


def wherever(key: str, edit: Callable[[Json], object]) -> Callable[[Json], object]:
    """Applies `edit` to each object that has `key`, at any depth."""
    return lambda result: [edit(each) for each in objects_in(result) if key in each]


def without(key: str) -> Callable[[Json], object]:
    return wherever(key, lambda holder: holder.pop(key))


def setting(key: str, value: object) -> Callable[[Json], object]:
    return wherever(key, lambda holder: holder.update({key: value}))


def ignoring(key: str) -> Callable[[Request], object]:
    """A `before` hook."""
    return lambda request: without(key)(request.params)


def in_messages(edit: Callable[[Json], object]) -> Callable[[Request], object]:
    """A `before` hook that edits each message in place."""
    return lambda request: edit(as_object(request.params.get("message")))
