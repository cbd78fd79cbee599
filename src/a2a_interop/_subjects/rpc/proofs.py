"""Agents that take what they must refuse, refuse what they must take, or say so wrongly."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from a2a_interop._faults.altered_server import PUSH, REST
from a2a_interop._faults.edits import Edit, objects_in, setting, wherever, without
from a2a_interop._faults.proof import Proof, agent_proof, blocking, passing, proofs_about
from a2a_interop._faults.requests import Before, in_messages, message_of, refusing, refusing_if
from a2a_interop._faults.responses import Buffered, editing_replies, rewriting
from a2a_interop._gateway.ingress import editing_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._reference.server.agent import Request
from a2a_interop._wire.exchange import EVENT_STREAM
from a2a_interop._wire.lenient import Json, object_in
from a2a_interop._wire.protocol import LEGACY, Binding, Dialect, ErrorCode, Operation

_TRACES = {
    "a traceback": 'Traceback (most recent call last):\n  File "/app/agent.py", line 7, in get',
    "a Java stack trace": "java.io.IOException\n\tat com.example.Agent.run(Agent.java:7)",
    "a .NET stack trace": "System.Exception: no\n   at Agent.Run() in /app/Agent.cs:line 7",
}
_SNAKE_CASE = wherever("contextId", lambda each: each.update(context_id=each.pop("contextId")))
_NO_GET_TASK = refusing(ErrorCode.INVALID_REQUEST, Operation.GET_TASK)
_rpc, _shape = proofs_about("rpc"), proofs_about("shape")


def _crashes_on(key: str, value: object) -> Before:
    def is_due(request: Request) -> bool:
        return any(each.get(key) == value for each in objects_in(request.params))

    return refusing_if(is_due, ErrorCode.INTERNAL, "it broke")


def _strict(name: str, read: Callable[[Request], Json], words: str) -> Proof:
    def is_due(request: Request) -> bool:
        return any("fieldOfALaterVersion" in each for each in objects_in(read(request)))

    before = refusing_if(is_due, ErrorCode.INVALID_PARAMS, words)
    return _rpc(name, {"rpc/unknown-fields": words}, before=before)


def _always_200(buffered: Buffered) -> None:
    if buffered.status >= 400:
        buffered.status = 200


def _loses_body_if(header: str, value: str) -> Ingress:
    return editing_body(lambda sent, body: b"?" if sent.headers.get(header) == value else body)


_TAKES_ID_0_FOR_NONE = editing_body(
    lambda _, body: b"{}" if object_in(body).get("id") == 0 else body
)


def _responses(name: str, fails: Mapping[str, str], edit: Edit, **peer: Any) -> Proof:
    return _rpc(name, fails, app=editing_replies(edit), **peer)


def _errors(name: str, fails: Mapping[str, str], edit: Edit, **peer: Any) -> Proof:
    return _responses(name, fails, wherever("error", lambda each: edit(each["error"])), **peer)


def _miscoded(code: ErrorCode, check: str) -> Proof:
    def edit(error: Json) -> None:
        if error["code"] == code:
            error["code"] = -32000

    return _errors(f"another code for {code.name}", {check: f"({code.value})"}, edit)


def _unwrapped(buffered: Buffered) -> None:
    if buffered.headers["content-type"].startswith(EVENT_STREAM):
        buffered.edit_documents(
            lambda event: (event.pop("jsonrpc"), event.update(event.pop("result")))
        )


def _as_plain_text(buffered: Buffered) -> None:
    if not buffered.is_card and "json" in buffered.headers["content-type"]:
        buffered.headers["content-type"] = "text/plain"


def _500_if_not_cancelable(buffered: Buffered) -> None:
    if b"TASK_NOT_CANCELABLE" in buffered.body:
        buffered.status = 500
        buffered.edit_documents(setting("code", 500))


def _unnamed_precondition(error: Json) -> None:
    if error["status"] == "FAILED_PRECONDITION":
        error["details"] = []


def _fills_in(key: str, default: object) -> Before:
    return in_messages(lambda message: message.update({key: message.get(key) or default}))


def _leaves_strays(result: Json) -> None:
    for key in result.keys() & {"task", "statusUpdate"}:
        result[key] |= {"kind": "task"} if key == "task" else {"final": False}
    wherever("text", lambda part: part.update(kind="text"))(result)


def _unwraps_updates(event: Json) -> None:
    for key, kind in (("statusUpdate", "status-update"), ("artifactUpdate", "artifact-update")):
        if key in event:
            event.update(event.pop(key), kind=kind)


def _lists_bare(edit: Edit, buffered: Buffered) -> None:
    if buffered.body.startswith(b'{"configs"'):
        configs = json.loads(buffered.body)["configs"]
        for config in configs:
            edit(config)
        buffered.body = json.dumps(configs).encode()


def _names_its_task(config: Json) -> None:
    config["taskId"] = config.pop("name").split("/")[1]


PROOFS = [
    # Requests
    replace(
        blocking(_rpc("every GetTask is invalid", before=_NO_GET_TASK), "rpc/invalid-request"),
        family="rpc",
    ),
    replace(
        _rpc(
            "id 0, and every GetTask is invalid",
            {"rpc/numeric-id": "the id 0"},
            app=_TAKES_ID_0_FOR_NONE,
            before=_NO_GET_TASK,
        ),
        family="rpc",
    ),
    _miscoded(ErrorCode.PARSE, "rpc/parse-error"),
    _miscoded(ErrorCode.INVALID_REQUEST, "rpc/invalid-request"),
    _miscoded(ErrorCode.METHOD_NOT_FOUND, "rpc/unknown-method"),
    _miscoded(ErrorCode.INVALID_PARAMS, "rpc/invalid-params"),
    _rpc("no id needed", {"rpc/required-fields": "no id"}, before=_fills_in("messageId", "m")),
    _rpc(
        "no parts needed",
        {"rpc/required-fields": "no parts"},
        before=_fills_in("parts", [{"text": ""}]),
    ),
    _rpc("-1 crashes", {"rpc/out-of-range": "of -1"}, before=_crashes_on("historyLength", -1)),
    _strict("strict", lambda request: request.params, "unknown field"),
    _strict("strict about messages", message_of, "no such field"),
    _rpc(
        "a page token crashes",
        {"rpc/out-of-range": "pageToken"},
        before=_crashes_on("pageToken", "x"),
    ),
    _rpc("a file crashes", {"rpc/unsupported-media": "-32603"}, before=_crashes_on("raw", "AAEC")),
    _rpc("id 0", {"rpc/numeric-id": "the id 0"}, app=_TAKES_ID_0_FOR_NONE),
    _rpc(
        "only application/json",
        {"rpc/request-media-type": "a2a+json"},
        app=_loses_body_if("content-type", "application/a2a+json"),
        dialects=[REST],
    ),
    _rpc("h2c", {"rpc/upgrade-ignored": "-32700"}, app=_loses_body_if("upgrade", "h2c")),
    # Envelopes and errors
    _responses("no jsonrpc member", {"rpc/envelope": "got none"}, without("jsonrpc")),
    agent_proof("stream: no envelopes", {"rpc/envelope": "got none"}, app=rewriting(_unwrapped)),
    _responses("null error", {"rpc/envelope": "both"}, lambda each: each.setdefault("error", None)),
    _responses("one id", {"rpc/id": "got 1"}, lambda each: each.update(id=1)),
    _responses(
        "id as text", {"rpc/id": 'got "0"'}, lambda each: each["id"] == 0 and each.update(id="0")
    ),
    _rpc("plain text", {"rpc/content-type": "text/plain"}, app=rewriting(_as_plain_text)),
    _errors("no message", {"rpc/error-shape": "a message"}, without("message")),
    _errors(
        "code as text",
        {"rpc/error-shape": "an integer"},
        lambda error: error.update(code=str(error["code"])),
    ),
    _errors("untyped details", {"rpc/error-shape": "@type"}, without("@type")),
    _errors("data as an object", {"rpc/error-details": "a list"}, setting("data", {"why": "no"})),
    *(
        _errors(name, {"rpc/no-stack-trace": "stack trace"}, setting("message", trace))
        for name, trace in _TRACES.items()
    ),
    _errors("no ErrorInfo", {"rpc/error-info": "got none"}, without("details"), dialects=[REST]),
    _errors(
        "no ErrorInfo for a precondition",
        {"rpc/error-info": "got none"},
        _unnamed_precondition,
        dialects=[REST],
    ),
    _errors("own domain", {"rpc/error-info": "domain"}, setting("domain", "me"), dialects=[REST]),
    _rpc(
        "200 for every error",
        {"rpc/error-status": "got HTTP 200"},
        app=rewriting(_always_200),
        dialects=[REST],
    ),
    _rpc(
        "500 for a task that cannot be canceled",
        {"rpc/error-status": "got HTTP 500"},
        app=rewriting(_500_if_not_cancelable),
        dialects=[REST],
    ),
    # Results
    _shape("no artifact id", {"rpc/result-shape": "artifactId"}, results=without("artifactId")),
    _shape("an unknown state", {"rpc/result-shape": "DONE"}, results=setting("state", "DONE")),
    _shape(
        "a task with no wrapper",
        {"rpc/result-shape": "exactly one of"},
        after={Operation.SEND: lambda result: result.update(result.pop("task"))},
        dialects=[REST],
    ),
    _shape(
        "snake case",
        {"rpc/field-spelling": "contextId"},
        results=_SNAKE_CASE,
    ),
    _shape(
        "states of 0.3", {"version/dialect": "completed"}, results=setting("state", "completed")
    ),
    _shape("stray fields", {"version/stray-fields": "task.kind and"}, results=_leaves_strays),
    _shape(
        "stray fields, and a stream that breaks off",
        {"version/stray-fields": "task.kind", "stream/ends": "it closed in"},
        results=_leaves_strays,
        events=lambda events: events[:-1],
    ),
    _shape(
        "stray fields, and updates with no wrapper",
        {"version/stray-fields": "task.kind", "version/dialect": "has no wrapper"},
        results=_leaves_strays,
        after={Operation.STREAM: _unwraps_updates},
    ),
    _shape(
        "snake case, and a stream that breaks off",
        {"rpc/field-spelling": "contextId", "stream/ends": "it closed in"},
        results=_SNAKE_CASE,
        events=lambda events: events[:-1],
    ),
    *(
        passing(
            _shape(
                f"push configs as a bare array, {name}",
                app=rewriting(partial(_lists_bare, edit)),
                dialects=[Dialect(Binding.REST, LEGACY)],
                capabilities=PUSH,
            ),
            "push/round-trip",
        )
        for name, edit in (("by name", lambda config: None), ("by task", _names_its_task))
    ),
    _shape(
        "local time",
        {"task/timestamps": "ends in Z"},
        results=setting("timestamp", "2026-03-12T09:30:00+02:00"),
    ),
    agent_proof(
        "list: no token",
        {"rpc/result-shape": "nextPageToken"},
        after={Operation.LIST_TASKS: without("nextPageToken")},
    ),
]
