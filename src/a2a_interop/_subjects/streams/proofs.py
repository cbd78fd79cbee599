"""Agents whose streams are badly framed, out of order, or do not end."""

import asyncio
from collections.abc import AsyncIterator, Callable
from itertools import count

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import GRPC, JSONRPC_0_3, REST
from a2a_interop._faults.edits import Edit, setting, wherever
from a2a_interop._faults.proof import (
    Proof,
    agent_proof,
    blocking,
    pair_proof,
    proofs_about,
    proving,
)
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.responses import (
    BUFFERING,
    editing_replies,
    editing_streams,
    labelled,
)
from a2a_interop._faults.work import ANSWER, agent_message, takes
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._subjects.streams.dropped_checks import resubscribe
from a2a_interop._subjects.streams.resubscribe_scenarios import RESUMED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State

_stream = proofs_about("stream")
_disordered = proving("stream/order", _stream)
_unended = proving("stream/ends", _stream)
_subscribed = proving("stream/subscribe", _stream)


class _NeverCloses(AlteredAgent):
    async def _relay(self, request: Request, events: AsyncIterator[Json]) -> AsyncIterator[Json]:
        async for event in super()._relay(request, events):
            yield event
        await asyncio.Event().wait()


class _SubscribersMissTheTask(AlteredAgent):
    async def _relay(self, request: Request, events: AsyncIterator[Json]) -> AsyncIterator[Json]:
        async for event in super()._relay(request, events):
            if request.operation is Operation.STREAM or "task" not in event:
                yield event


class _ReplaysEndedTasks(AlteredAgent):
    def _in_place_of(self, refusal: Refusal) -> Json:
        if (refusal.code, str(refusal)) == (ErrorCode.UNSUPPORTED_OPERATION, "the task has ended"):
            return {"task": next(iter(self._tasks.values())).snapshot()}
        raise refusal


class _EndingWithItsStream(AlteredAgent):
    def stream(self, request: Request) -> AsyncIterator[Json]:
        if request.operation is Operation.SUBSCRIBE:
            self._cancel(request)
        return super().stream(request)


def _framed(name: str, reason: str, frame: Callable[[bytes], bytes]) -> Proof:
    return _stream(name, {"stream/framing": reason}, app=editing_streams(frame))


def _broken_off(events: list[Json]) -> list[Json]:
    return events[:-1]


def _differs_each_time() -> Edit:
    numbers = count()
    return wherever("artifact", lambda each: setting("text", f"Copy {next(numbers)}.")(each))


PROOFS = [
    _stream(
        "refused",
        {"card/declared-streaming": "-32004"},
        before=refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.STREAM, Operation.SUBSCRIBE),
    ),
    _stream(
        "labelled as JSON", {"stream/framing": "content type"}, app=labelled("application/json")
    ),
    _framed("JSON lines", "no `data:`", lambda body: body.replace(b"data: ", b"")),
    _framed("no blank lines", "no blank line", lambda body: body.replace(b"\n\n", b"\n")),
    _framed("last event left unfinished", "no blank line", bytes.rstrip),
    _framed("a [DONE] at the end", "not JSON", lambda body: body + b"data: [DONE]\n\n"),
    _stream(
        "no task first", {"stream/first-event": "statusUpdate"}, events=lambda events: events[1:]
    ),
    _disordered(
        "a chunk after the end",
        "no update after",
        events=lambda events: [*events[:-2], events[-1], events[-2]],
        dialects=[GRPC],
    ),
    _disordered(
        "working after the end", "no update after", events=lambda events: [*events, events[1]]
    ),
    _disordered(
        "a message among updates",
        "got a message",
        events=lambda events: [*events[:-1], {"message": agent_message(ANSWER)}, events[-1]],
    ),
    _disordered(
        "a message in place of the last status",
        "got a message",
        events=lambda events: [*events[:-1], {"message": agent_message(ANSWER)}],
    ),
    _disordered(
        "two messages",
        "close after its message",
        direct=lambda prompt: agent_message(ANSWER),
        events=lambda events: events * 2,
    ),
    _stream(
        "another task's id",
        {"stream/ids": "another"},
        after={Operation.STREAM: wherever("artifact", setting("taskId", "another"))},
    ),
    _stream(
        "first chunk appends",
        {"stream/chunks": "never sent"},
        results=setting("append", True),
        dialects=[REST],
    ),
    _stream(
        "every chunk is the last",
        {"stream/chunks": "after its last"},
        results=setting("lastChunk", True),
    ),
    _unended("closes early", State.WORKING, events=_broken_off),
    _unended("no event", "neither", events=lambda events: []),
    _unended(
        "never ends", "had not ended", base=_NeverCloses, events=_broken_off, target={"timeout": 4}
    ),
    _stream("never closes", {"stream/closes": "stayed open"}, base=_NeverCloses),
    _unended(
        "never final",
        "on the last event",
        app=editing_replies(setting("final", False)),
        dialects=[JSONRPC_0_3],
    ),
    _unended(
        "always final",
        "last update alone",
        app=editing_replies(setting("final", True)),
        dialects=[JSONRPC_0_3],
    ),
    _stream(
        "buffered",
        {"stream/not-buffered": "all came at once"},
        work=takes(2),
        app=BUFFERING,
    ),
    blocking(
        _subscribed(
            "no subscriptions",
            "to follow a running task",
            holds=True,
            before=refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.SUBSCRIBE),
        ),
        "stream/ended-not-subscribable",
    ),
    _subscribed(
        "subscribers miss the task", "first event", holds=True, base=_SubscribersMissTheTask
    ),
    _subscribed(
        "subscribers differ",
        "same updates",
        holds=True,
        after={Operation.SUBSCRIBE: _differs_each_time()},
    ),
    agent_proof(
        "refusal: replays", {"stream/ended-not-subscribable": "success"}, base=_ReplaysEndedTasks
    ),
    pair_proof(
        "a 0.3 server whose subscription is silent until the next update",
        checks_on(RESUMED[0], resubscribe),
        base=_SubscribersMissTheTask,
        server_variant="legacy-card",
    ),
    pair_proof(
        "a server whose task ends with its stream",
        checks_on(RESUMED[0], resubscribe),
        "the task has ended",
        base=_EndingWithItsStream,
    ),
]
