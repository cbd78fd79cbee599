"""Agents that take what they must refuse, refuse what they must take, or say so wrongly."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request as HttpRequest
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_agent import AlteredAgent, objects_in, setting, wherever, without
from a2a_interop._faults.altered_server import (
    GRPC,
    JSONRPC_0_3,
    REST,
    Buffered,
    agent_proof,
    rewriting,
)
from a2a_interop._faults.proof import Proof
from a2a_interop._gateway.listener import replaying
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import CURRENT, VERSION_HEADER, ErrorCode

Edit = Callable[[Json], object]
_TRACE = 'Traceback (most recent call last):\n  File "/app/agent.py", line 7, in get'


def _misreading(edit: Callable[[MutableHeaders, bytes], bytes]) -> Callable[[ASGIApp], ASGIApp]:
    """An `app` hook. `edit` changes each request's headers in place, and gives its body."""

    def wrap(inner: ASGIApp) -> ASGIApp:
        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            body = edit(MutableHeaders(scope=scope), await HttpRequest(scope, receive).body())
            await inner(scope, replaying(body, receive), send)

        return app

    return wrap


def _versions(
    name: str, fails: Mapping[str, str], read: Callable[[str], str], **peer: Any
) -> Proof:
    def edit(headers: MutableHeaders, body: bytes) -> bytes:
        headers[VERSION_HEADER] = read(headers.get(VERSION_HEADER, ""))
        return body

    return agent_proof(f"version: {name}", fails, app=_misreading(edit), **peer)


def _version_unread_in(method: str, fails: Mapping[str, str], *versions: str) -> Proof:
    def edit(headers: MutableHeaders, body: bytes) -> bytes:
        if f'"{method}"'.encode() in body and headers.get(VERSION_HEADER, "") in versions:
            headers[VERSION_HEADER] = CURRENT
        return body

    return agent_proof(f"version: not read in {method}", fails, app=_misreading(edit))


def _crashes_on(key: str) -> Callable[[Request], None]:
    def before(request: Request) -> None:
        if any(each.get(key) in ("x", "AAEC") for each in objects_in(request.params)):
            raise Refusal(ErrorCode.INTERNAL, "it broke")

    return before


def _strict_about_messages(request: Request) -> None:
    if "fieldOfALaterVersion" in as_object(request.params.get("message")):
        raise Refusal(ErrorCode.INVALID_PARAMS, "no such field")


def _always_200(buffered: Buffered) -> None:
    if buffered.status >= 400:
        buffered.status = 200


def _loses_body_if(header: str, value: str) -> Callable[[ASGIApp], ASGIApp]:
    return _misreading(lambda headers, body: b"?" if headers.get(header) == value else body)


def _takes_id_0_for_none(headers: MutableHeaders, body: bytes) -> bytes:
    with suppress(ValueError):
        if as_object(json.loads(body)).get("id") == 0:
            return b"{}"
    return body


def _responses(name: str, fails: Mapping[str, str], edit: Edit, **peer: Any) -> Proof:
    def rewrite(buffered: Buffered) -> None:
        if not buffered.is_card:
            buffered.edit_documents(edit)

    return agent_proof(f"rpc: {name}", fails, app=rewriting(rewrite), **peer)


def _errors(name: str, fails: Mapping[str, str], edit: Edit, **peer: Any) -> Proof:
    return _responses(name, fails, wherever("error", lambda each: edit(each["error"])), **peer)


def _miscoded(code: ErrorCode, check: str) -> Proof:
    def edit(error: Json) -> None:
        if error["code"] == code:
            error["code"] = -32000

    return _errors(f"another code for {code.name}", {check: f"({code.value})"}, edit)


def _as_plain_text(buffered: Buffered) -> None:
    if not buffered.is_card and "json" in buffered.headers["content-type"]:
        buffered.headers["content-type"] = "text/plain"


def _wrong_status_for(reason: bytes) -> Callable[[ASGIApp], ASGIApp]:
    def edit(buffered: Buffered) -> None:
        if reason in buffered.body:
            buffered.status = 500
            buffered.edit_documents(setting("code", 500))

    return rewriting(edit)


def _unnamed_precondition(error: Json) -> None:
    if error["status"] == "FAILED_PRECONDITION":
        error["details"] = []


def _strict_about_fields(request: Request) -> None:
    if any("fieldOfALaterVersion" in each for each in objects_in(request.params)):
        raise Refusal(ErrorCode.INVALID_PARAMS, "unknown field")


def _crashes_on_negatives(request: Request) -> None:
    if request.params.get("historyLength") == -1:
        raise Refusal(ErrorCode.INTERNAL, "index out of range")


def _fills_in(**defaults: object) -> Callable[[Request], None]:
    def before(request: Request) -> None:
        message = as_object(request.params.get("message"))
        message.update({key: message.get(key) or value for key, value in defaults.items()})

    return before


class _AdoptsAnyTaskId(AlteredAgent):
    def _start(self, request: Request) -> Task:
        message = as_object(request.params.get("message"))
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


class _ReplaysEndedTasks(AlteredAgent):
    def _in_place_of(self, refusal: Refusal) -> Json:
        if (
            str(refusal) == "the task has ended"
            and refusal.code is not ErrorCode.TASK_NOT_CANCELABLE
        ):
            return {"task": next(iter(self._tasks.values())).snapshot()}
        raise refusal


_TASKS = [
    agent_proof(
        "refusal: an internal error for an unknown task",
        {"task/not-found": "GetTask with an unknown id"},
        instead={ErrorCode.TASK_NOT_FOUND: ErrorCode.INTERNAL},
        dialects=[GRPC],
    ),
    agent_proof("refusal: any task id", {"task/not-found": "SendMessage"}, base=_AdoptsAnyTaskId),
    agent_proof("refusal: reopens", {"task/ended-takes-no-message": "success"}, base=_ReopensTasks),
    agent_proof(
        "refusal: cancels", {"task/ended-not-cancelable": "success"}, base=_CancelsAnything
    ),
    agent_proof(
        "refusal: replays",
        {"stream/ended-not-subscribable": "success"},
        base=_ReplaysEndedTasks,
    ),
]
_REQUESTS = [
    _miscoded(ErrorCode.PARSE, "rpc/parse-error"),
    _miscoded(ErrorCode.INVALID_REQUEST, "rpc/invalid-request"),
    _miscoded(ErrorCode.METHOD_NOT_FOUND, "rpc/unknown-method"),
    _miscoded(ErrorCode.INVALID_PARAMS, "rpc/invalid-params"),
    agent_proof(
        "rpc: no id needed", {"rpc/required-fields": "no id"}, before=_fills_in(messageId="m")
    ),
    agent_proof(
        "rpc: no parts needed",
        {"rpc/required-fields": "no parts"},
        before=_fills_in(parts=[{"text": ""}]),
    ),
    agent_proof("rpc: -1 crashes", {"rpc/out-of-range": "of -1"}, before=_crashes_on_negatives),
    agent_proof(
        "rpc: strict", {"rpc/unknown-fields": "unknown field"}, before=_strict_about_fields
    ),
    agent_proof(
        "rpc: strict about messages",
        {"rpc/unknown-fields": "no such field"},
        before=_strict_about_messages,
    ),
    agent_proof(
        "rpc: a page token crashes",
        {"rpc/out-of-range": "pageToken"},
        before=_crashes_on("pageToken"),
    ),
    agent_proof(
        "rpc: a file crashes", {"rpc/unsupported-media": "-32603"}, before=_crashes_on("raw")
    ),
    agent_proof("rpc: id 0", {"rpc/numeric-id": "the id 0"}, app=_misreading(_takes_id_0_for_none)),
    agent_proof(
        "rpc: only application/json",
        {"rpc/request-media-type": "a2a+json"},
        app=_loses_body_if("content-type", "application/a2a+json"),
        dialects=[REST],
    ),
    agent_proof(
        "rpc: h2c", {"rpc/upgrade-ignored": "-32700"}, app=_loses_body_if("upgrade", "h2c")
    ),
]
_VERSIONS = [
    *(
        _version_unread_in(method, {"version/unsupported-refused": f"took up {method}"}, "99.0", "")
        for method in ("SendStreamingMessage", "ListTasks")
    ),
    _version_unread_in("SendMessage", {"version/default": "took up SendMessage"}, ""),
    _versions("never read", {"version/unsupported-refused": "99.0"}, lambda asked: CURRENT),
    _versions(
        "any minor",
        {"version/minor-refused": "1.99"},
        lambda asked: CURRENT if asked.startswith("1.") else asked,
    ),
    _versions(
        "compared whole",
        {"version/patch-ignored": "-32009"},
        lambda asked: asked if asked == CURRENT else "9.9",
    ),
    _versions("1.0 assumed", {"version/default": "1.0 was served"}, lambda asked: asked or CURRENT),
    _versions(
        "demanded of 0.3",
        {"version/default": "-32009"},
        lambda asked: asked or "9.9",
        dialects=[JSONRPC_0_3],
    ),
]
_ENVELOPES = [
    _responses("no jsonrpc member", {"rpc/envelope": "got none"}, without("jsonrpc")),
    _responses("null error", {"rpc/envelope": "both"}, lambda each: each.setdefault("error", None)),
    _responses("one id", {"rpc/id": "got 1"}, lambda each: each.update(id=1)),
    _responses(
        "id as text",
        {"rpc/id": 'got "0"'},
        lambda each: each["id"] == 0 and each.update(id="0"),
    ),
    agent_proof(
        "rpc: plain text", {"rpc/content-type": "text/plain"}, app=rewriting(_as_plain_text)
    ),
    _errors("no message", {"rpc/error-shape": "a message"}, without("message")),
    _errors(
        "code as text",
        {"rpc/error-shape": "an integer"},
        lambda error: error.update(code=str(error["code"])),
    ),
    _errors("untyped details", {"rpc/error-shape": "@type"}, without("@type")),
    _errors("data as an object", {"rpc/error-details": "a list"}, setting("data", {"why": "no"})),
    _errors("a traceback", {"rpc/no-stack-trace": "stack trace"}, setting("message", _TRACE)),
    _errors("no ErrorInfo", {"rpc/error-info": "got none"}, without("details"), dialects=[REST]),
    _errors(
        "no ErrorInfo for a precondition",
        {"rpc/error-info": "got none"},
        _unnamed_precondition,
        dialects=[REST],
    ),
    _errors("own domain", {"rpc/error-info": "domain"}, setting("domain", "me"), dialects=[REST]),
    agent_proof(
        "rpc: 200 for every error",
        {"rpc/error-status": "got HTTP 200"},
        app=rewriting(_always_200),
        dialects=[REST],
    ),
    agent_proof(
        "rpc: 500 for a task that cannot be canceled",
        {"rpc/error-status": "got HTTP 500"},
        app=_wrong_status_for(b"TASK_NOT_CANCELABLE"),
        dialects=[REST],
    ),
]
PROOFS = [*_TASKS, *_REQUESTS, *_VERSIONS, *_ENVELOPES]
