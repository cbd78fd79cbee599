"""Peers that are unusual and yet legal, and that try many subjects. None may fail any check."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from a2a_interop._core import Check
from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import EVERY_DIALECT, GRPC, JSONRPC, JSONRPC_0_3, PUSH, REST
from a2a_interop._faults.edits import wherever, without
from a2a_interop._faults.proof import pair_proof, proofs_about
from a2a_interop._faults.requests import message_of, refusing
from a2a_interop._faults.responses import Buffered, editing_streams, rewriting
from a2a_interop._faults.work import ANSWER, agent_message, asks_first, ends_in, says, takes
from a2a_interop._gateway.listener import Ingress
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._subjects.capabilities.proofs import EXTENSION, requires_extension
from a2a_interop._subjects.push.delivery_checks import authorization, delivered, token
from a2a_interop._subjects.push.delivery_scenarios import PUSHED
from a2a_interop._subjects.streams.dropped_checks import resubscribe
from a2a_interop._subjects.streams.resubscribe_scenarios import RESUMED
from a2a_interop._subjects.tasks.running_task_checks import cancel_stops_work, polling
from a2a_interop._subjects.tasks.running_task_scenarios import CANCELED, POLLED
from a2a_interop._wire.exchange import EVENT_STREAM
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import (
    EXTENSIONS_HEADER,
    TERMINAL_STATES,
    ErrorCode,
    Operation,
    State,
)

_legal = proofs_about("legal")
_BOTH_VERSIONS = [JSONRPC, JSONRPC_0_3]


def _never_the_same(task: Task, prompt: str) -> None:
    says(f"Ticket {new_id()} ", "is open.")(task, prompt)


def _replaced_by_the_whole(events: list[Json]) -> list[Json]:
    update = events[-2]["artifactUpdate"]
    whole = {"artifact": update["artifact"] | {"parts": [{"text": ANSWER}]}, "append": False}
    chunk = update | {"lastChunk": False}
    return [*events[:-2], {"artifactUpdate": chunk}, {"artifactUpdate": update | whole}, events[-1]]


def _after_drafts(events: list[Json]) -> list[Json]:
    first = next(index for index, each in enumerate(events) if "artifactUpdate" in each)
    update = events[first]["artifactUpdate"] | {"lastChunk": False}
    drafts = [
        {"artifactUpdate": update | {"artifact": update["artifact"] | {"parts": [{"text": text}]}}}
        for text in ("Searching… ", "Reading… ", "Comparing… ", "Writing… ")
    ]
    return [*events[:first], *drafts, *events[first:]]


def _snapshot_of(events: list[Json]) -> Json:
    artifact = events[-2]["artifactUpdate"]["artifact"] | {"parts": [{"text": ANSWER}]}
    ending = {"status": events[-1]["statusUpdate"]["status"], "artifacts": [artifact]}
    return {"task": events[0]["task"] | ending}


def _without_defaults(result: Json) -> None:
    for key in ("timestamp", "lastChunk", "history"):
        without(key)(result)
    wherever("append", lambda update: update["append"] or update.pop("append"))(result)
    if result.get("tasks") == []:
        del result["tasks"], result["totalSize"]


def _with_later_fields(result: Json) -> None:
    for key in ("status", "parts", "text"):
        wherever(key, lambda holder: holder.update(generation=3, metadata={"kind": "x"}))(result)


def _stamped_as_written(status: Json) -> None:
    status["timestamp"] = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}000Z"


def _reframed(ending: bytes) -> Ingress:
    def frame(event: re.Match[bytes]) -> bytes:
        lines = json.dumps(json.loads(event[1]), indent=1, ensure_ascii=False).encode().split(b"\n")
        fields = [b": keep-alive", b"", b"event: message", b"id: 7", b"retry: 100"]
        return ending.join([*fields, *(b"data:" + line for line in lines), b"", b""])

    return editing_streams(lambda body: b"\xef\xbb\xbf" + re.sub(rb"data: (.*)\n\n", frame, body))


def _errors_as_events(buffered: Buffered) -> None:
    if buffered.request.headers.get("accept") == EVENT_STREAM and buffered.body.startswith(b"{"):
        buffered.headers["content-type"] = EVENT_STREAM
        buffered.body = b"event: error\ndata: %s\n\n" % buffered.body


def _errors_with_a_status(buffered: Buffered) -> None:
    if buffered.body.startswith(b"{") and (error := json.loads(buffered.body).get("error")):
        buffered.status = ErrorCode(error["code"]).http_status
        buffered.edit_documents(without("data"))


def _statuses_of_1_0_0(buffered: Buffered) -> None:
    buffered.headers["content-type"] = buffered.headers["content-type"].replace("a2a+", "")
    if b"TASK_NOT_CANCELABLE" in buffered.body:
        buffered.status = 409
        buffered.edit_documents(lambda document: document["error"].update(code=409))


def _demands_its_extension(buffered: Buffered) -> None:
    asked_for = buffered.request.headers.get(EXTENSIONS_HEADER, "")
    if not buffered.is_card and EXTENSION not in asked_for:
        error = {"code": ErrorCode.EXTENSION_SUPPORT_REQUIRED, "message": "ask for the extension"}
        request_id = json.loads(buffered.body)["id"]
        buffered.body = json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error}).encode()


class _PurgesEndedTasks(AlteredAgent):
    def _preempt(self, request: Request) -> Json | None:
        for task in list(self._tasks.values()):
            if task.state in TERMINAL_STATES:
                del self._tasks[task.id]
        return super()._preempt(request)


class _OnlyItsOwnContexts(AlteredAgent):
    def _start(self, request: Request) -> Task:
        known = [None, *(task.context_id for task in self._tasks.values())]
        if message_of(request).get("contextId") not in known:
            raise Refusal(ErrorCode.INVALID_PARAMS, "no such context")
        return super()._start(request)


class _ContextFindsTheWaitingTask(AlteredAgent):
    def _start(self, request: Request) -> Task:
        message = message_of(request)
        for task in self._tasks.values():
            if (task.context_id, task.state) == (message.get("contextId"), State.INPUT_REQUIRED):
                message.setdefault("taskId", task.id)
        return super()._start(request)


def _on_running_tasks(bindings: int) -> list[Check[Any]]:
    return [
        *checks_on(POLLED[:bindings], polling),
        *checks_on(CANCELED[:bindings], cancel_stops_work),
        *checks_on(RESUMED[:bindings], resubscribe),
        *checks_on(PUSHED[:bindings], delivered, authorization, token),
    ]


PROOFS = [
    # Answers
    _legal("every dialect", holds=True, capabilities=PUSH, dialects=EVERY_DIALECT),
    _legal("bare messages", direct=lambda prompt: agent_message(ANSWER), dialects=EVERY_DIALECT),
    _legal("a pure echo", direct=agent_message, capabilities={"streaming": False}),
    _legal("quotes the question twice", work=says("{prompt}", "{prompt}", " is what you asked.")),
    _legal("never the same answer", work=_never_the_same),
    _legal("data alone", work=says({"data": {"codes": []}}), dialects=[GRPC, JSONRPC_0_3]),
    _legal("a file alone", work=says({"raw": "AAEC", "mediaType": "image/png"})),
    _legal("a link alone", work=says({"url": "https://files.example/a.pdf"}), dialects=[REST]),
    _legal("a word twice", work=says("Very, ", "very ", "very ", "good. Ha", " ha", " ha", "")),
    _legal(
        "one text in two formats",
        work=says(*({"text": ANSWER, "mediaType": f"text/{each}"} for each in ("plain", "html"))),
    ),
    _legal(
        "narrates, and keeps a copy",
        work=says(ANSWER, remark="Done.", progress=["Thinking.", "Thinking.", ANSWER]),
    ),
    _legal("explains an error", work=says("429 RESOURCE_EXHAUSTED means that a quota ran out.")),
    _legal("many scripts", work=says("NÃO, «São João» — naïve Ångström, Привет, 東京 🌍?")),
    _legal(
        "the expected answer, each time",
        target={"prompts": [{"text": "Hi", "contains": "CODES"}, "And?"], "repeat": 3},
    ),
    # Tasks
    _legal("asks first", work=asks_first, dialects=[JSONRPC, GRPC]),
    _legal("asks, and reads the context", work=asks_first, base=_ContextFindsTheWaitingTask),
    _legal("needs authorisation", work=ends_in(State.AUTH_REQUIRED, "Sign in to the calendar.")),
    _legal("rejects small talk", work=ends_in(State.REJECTED, "I only look up codes.")),
    _legal("slow", work=takes(1.5)),
    _legal(
        "purges ended tasks", base=_PurgesEndedTasks, capabilities=PUSH, dialects=_BOTH_VERSIONS
    ),
    _legal("only its own contexts", base=_OnlyItsOwnContexts),
    _legal(
        "neither lists nor cancels",
        holds=True,
        before=refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.LIST_TASKS, Operation.CANCEL),
    ),
    _legal("does not stream", capabilities={"streaming": False}, dialects=[JSONRPC, REST]),
    _legal("under a cap", target={"max_messages": 3}),
    _legal(
        "has no extended card configured",
        capabilities={"extendedAgentCard": True},
        before=refusing(ErrorCode.EXTENDED_AGENT_CARD_NOT_CONFIGURED, Operation.EXTENDED_CARD),
    ),
    _legal("demands an extension", card=requires_extension, app=rewriting(_demands_its_extension)),
    pair_proof("a pair that follows its tasks over each binding", _on_running_tasks(3), grpc=True),
    pair_proof(
        "a pair that follows its tasks in 0.3", _on_running_tasks(1), server_variant="legacy-card"
    ),
    # The wire
    _legal("omits all that it may", results=_without_defaults),
    _legal("fields of a later version", results=_with_later_fields),
    _legal("replaces its chunks", events=_replaced_by_the_whole),
    _legal("replaces its drafts", work=says(ANSWER), events=_after_drafts),
    _legal("streams one finished task", events=lambda events: [_snapshot_of(events)]),
    _legal("closes with a snapshot", events=lambda events: [*events, _snapshot_of(events)]),
    _legal(
        "stamps each stream's events",
        holds=True,
        after={Operation.SUBSCRIBE: wherever("state", _stamped_as_written)},
    ),
    _legal("events with CRLF", app=_reframed(b"\r\n"), dialects=[JSONRPC, REST]),
    _legal("events with CR", app=_reframed(b"\r")),
    _legal("errors as events", app=rewriting(_errors_as_events), dialects=_BOTH_VERSIONS),
    _legal("errors with an HTTP status", app=rewriting(_errors_with_a_status)),
    _legal("statuses of 1.0.0", app=rewriting(_statuses_of_1_0_0), dialects=[REST]),
]
