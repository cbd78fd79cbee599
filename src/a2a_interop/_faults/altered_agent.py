"""The reference agent with its behaviour changed, in the JSON of 1.0 and so in every dialect."""

import asyncio
import copy
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Self

from a2a_interop._faults.edits import Edit, setting
from a2a_interop._faults.requests import Before, returns_immediately
from a2a_interop._faults.work import Work
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._reference.server.tasks import Task
from a2a_interop._waiting import now
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State
from a2a_interop._wire.reply import text_of

_POLLS_BEFORE_RELEASE = 3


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
    before: Before | None = None
    after: Mapping[Operation, Edit] = field(default_factory=dict)
    """Edits each result or event of an operation."""
    results: Edit | None = None
    """Likewise, for all operations."""
    events: Callable[[list[Json]], Iterable[Json]] | None = None
    """Rearranges the whole stream of a streamed message."""
    instead: Mapping[ErrorCode, ErrorCode] = field(default_factory=dict)
    """Another error in place of a refusal."""

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        names = options.keys() & {each.name for each in fields(cls)}
        return cls(**{name: options.pop(name) for name in names})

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
            events = _replay([direct]) if direct else super().stream(request)
        except Refusal as refusal:
            return _replay([self._in_place_of(refusal)])
        self._visit(request, Operation.SUBSCRIBE, 2)
        return self._relay(request, events)

    async def _relay(self, request: Request, events: AsyncIterator[Json]) -> AsyncIterator[Json]:
        if self._alterations.events and request.operation is Operation.STREAM:
            whole = [copy.deepcopy(each) async for each in events]
            events = _replay(self._alterations.events(whole))
        async for event in events:
            if request.operation is Operation.STREAM:
                # By the wall clock, a stall of this process would look like slow, buffered work.
                # A little slow, so that rounding never makes the work outlast its own exchange.
                moment = datetime.fromtimestamp(now() * 0.999, UTC)
                event = copy.deepcopy(event)
                setting("timestamp", f"{moment:%FT%T.%f}Z")(event)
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
        """A subclass may give a result."""
        raise Refusal(self._alterations.instead.get(refusal.code, refusal.code), str(refusal))

    def _edited(self, request: Request, result: Json) -> Json:
        result = copy.deepcopy(result)
        edits = self._alterations.results, self._alterations.after.get(request.operation)
        for edit in filter(None, edits):
            edit(result)
        return result

    def _start(self, request: Request) -> Task:
        task = super()._start(request)
        if self._alterations.holds and returns_immediately(request):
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


async def _replay(events: Iterable[Json]) -> AsyncIterator[Json]:
    for event in events:
        yield event
