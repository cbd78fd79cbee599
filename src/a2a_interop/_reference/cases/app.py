"""Plays one case over HTTP, and notes what each request got wrong."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._reference.cases.case import ClientCase
from a2a_interop._reference.cases.turn import (
    Addresses,
    ConnectionAction,
    Error,
    Step,
    Turn,
    as_one_reply,
)
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._text import quote
from a2a_interop._waiting import now
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.exchange import EVENT_STREAM, Exchange
from a2a_interop._wire.lenient import Json, as_object, object_in, without_none
from a2a_interop._wire.outcome import Outcome, recognise
from a2a_interop._wire.protocol import (
    CURRENT,
    USER,
    VERSION_HEADER,
    Binding,
    Dialect,
    ErrorCode,
    Operation,
    major_minor,
)
from a2a_interop._wire.reply import Reply
from a2a_interop._wire.schema import violations
from a2a_interop._wire.spelling import read_params, write_result

_PAUSE_SECONDS = 0.2
_THINKING_SECONDS = 8
_JSON_TYPES = ("application/json", "application/a2a+json")


class ConnectionCut(Exception):
    """Raised in the middle of a response, which makes the server drop the connection."""


# uvicorn would report each cut as a crash.
logging.getLogger("uvicorn.error").addFilter(
    lambda record: not (record.exc_info and record.exc_info[0] is ConnectionCut)
)


@dataclass
class Visit:
    """One request to a case."""

    case: ClientCase
    exchange: Exchange
    """The request alone."""
    path: str
    """Below the case's own URL."""
    sent: Outcome | None = None
    is_follow_up: bool = False
    arrived: float = field(default_factory=now)
    message: Json = field(default_factory=dict)
    malformed: list[str] = field(default_factory=list)
    """Faults in any case."""
    unmet: list[str] = field(default_factory=list)
    """What this case demands, and did not get."""


class CaseApp:
    def __init__(
        self,
        case: ClientCase,
        version: str,
        other_port: int,
        on_visit: Callable[[Visit], object],
        prefix: str = "",
    ) -> None:
        """The same app must listen on `other_port` too, which is the case's other origin."""
        self._case = case
        self._version = version
        self._other_port = other_port
        self._on_visit = on_visit
        self._prefix = prefix
        self._finished_task: Json | None = None
        self._task_at_work: Json | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        headers = httpx.Headers(scope["headers"])
        exchange = Exchange(request.method, str(request.url), headers, await request.body())
        path = scope["path"].removeprefix(self._prefix) or "/"
        visit = Visit(self._case, exchange, path, recognise(exchange))
        response = self._respond(request, visit)
        self._on_visit(visit)
        await response(scope, receive, send)

    def _respond(self, request: Request, visit: Visit) -> ASGIApp:
        case, path, headers = self._case, visit.path, visit.exchange.request_headers
        # The address that the caller dialled is the one that works for it.
        base = request.url.replace(path=f"{self._prefix}/", query="")
        addresses = Addresses(str(base), str(base.replace(port=self._other_port)))
        dialects = [Dialect(case.binding, self._version)]
        card = build_card(addresses.base, dialects, streaming=case.offers_streaming)
        card = case.card(card, addresses)
        if (request.method, path) == ("GET", case.card_path):
            if case.card_is_private and any(headers.get(n) != v for n, v in case.headers.items()):
                visit.unmet.append("expected the caller's credential on the card request")
                return JSONResponse({"error": "unauthorized"}, 401, {"www-authenticate": "Bearer"})
            return JSONResponse(card)
        if not (sent := visit.sent):
            visit.malformed.append("expected a request for the card or an A2A operation")
            return JSONResponse({"error": "no such route"}, 404)
        body = object_in(visit.exchange.request_body)
        if not sent.operation.sends_message:
            return _Reply(case, sent, body, [self._look_up(sent.operation)])
        visit.malformed.extend(shape_faults(sent, body))
        refusal = None
        if not _is_declared(card, sent.dialect, request.url.path):
            complaint = f"the card declares no {sent.dialect} interface at {path}"
            refusal = Error(ErrorCode.METHOD_NOT_FOUND, complaint)
        elif sent.operation.streams and not case.offers_streaming:
            refusal = Error(ErrorCode.UNSUPPORTED_OPERATION, "the card declares no streaming")
        if refusal:
            visit.unmet.append(refusal.message)
            return _Reply(case, sent, body, [refusal])
        params = read_params(sent.operation, sent.dialect, params_of(sent, body))
        is_elsewhere = request.scope["server"][1] == self._other_port
        turn = Turn(params, headers, path, addresses, body.get("id"), is_elsewhere, visit.unmet)
        steps = list(case.play(turn))
        visit.message, visit.is_follow_up = turn.sent, turn.is_follow_up
        events = [step for step in steps if isinstance(step, dict)]
        self._finished_task = (
            as_one_reply(events).get("task") if Reply.of(events).is_settled else None
        )
        is_polling = as_object(params.get("configuration")).get("returnImmediately")
        self._task_at_work = None
        if case.first_poll_sees and is_polling and not sent.operation.streams:
            self._task_at_work = as_one_reply(events[: case.first_poll_sees])["task"]
            steps = steps[:1]
        return (
            steps[0]
            if steps and isinstance(steps[0], Response)
            else _Reply(case, sent, body, steps)
        )

    def _look_up(self, operation: Operation) -> Step:
        """A client that polls gets the finished task. One that was cut off finds it gone."""
        if operation is Operation.GET_TASK and self._finished_task:
            at_work, self._task_at_work = self._task_at_work, None
            return at_work or self._finished_task
        return Error(ErrorCode.TASK_NOT_FOUND, "no such task")


def _is_declared(card: Json, dialect: Dialect, path: str) -> bool:
    declared = [
        httpx.URL(each.url).path.rstrip("/")
        for each in interfaces_of(card)
        if each.dialect == dialect
    ]
    if dialect.binding is Binding.REST:
        return path.startswith(tuple(declared))
    return path.rstrip("/") in declared


@dataclass(frozen=True)
class _Reply:
    """A case's steps, as the stream or the single body that the request asked for."""

    case: ClientCase
    sent: Outcome
    request_body: Json
    steps: Sequence[Step]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        first = self.steps[0] if self.steps else None
        if self.sent.operation.streams and not (isinstance(first, Error) and not first.framed):
            await self._stream(receive, send)
        else:
            await self._body(receive, send)

    def _text(self, step: Json | Error) -> str:
        is_jsonrpc = self.sent.dialect.binding is Binding.JSONRPC
        envelope = {"jsonrpc": "2.0", "id": self.request_body.get("id")} if is_jsonrpc else {}
        if isinstance(step, Error):
            code, details = step.code, Refusal(step.code, step.message).details
            error: Json = {"code": code, "data": details or None}
            if not is_jsonrpc:
                error = {"code": code.http_status, "status": code.grpc_status, "details": details}
            return json.dumps(envelope | {"error": without_none(error) | {"message": step.message}})
        result = as_object(write_result(self.sent.operation, self.sent.dialect, step))
        return self.case.spelling(envelope | {"result": result} if is_jsonrpc else result)

    async def _start(self, send: Send, status: int, media_type: str) -> None:
        headers = [(b"content-type", (media_type + self.case.media_type_suffix).encode())]
        await send({"type": "http.response.start", "status": status, "headers": headers})

    async def _stream(self, receive: Receive, send: Send) -> None:
        await self._start(send, 200, EVENT_STREAM)
        for step in self.steps:
            if step is ConnectionAction.PAUSE:
                await asyncio.sleep(_PAUSE_SECONDS)
            elif step is ConnectionAction.THINK:
                await asyncio.sleep(_THINKING_SECONDS)
            elif step is ConnectionAction.STALL:
                await receive()
            elif step is ConnectionAction.CUT:
                await _write(send, b'data: {"jsonrpc":"2.0","res')
                raise ConnectionCut
            elif isinstance(step, dict | Error):
                if isinstance(step, Error) and step.event_name:
                    await _write(send, f"event: {step.event_name}\n".encode())
                for piece in self.case.framing(self._text(step)):
                    await _write(send, piece)
        await send({"type": "http.response.body"})

    async def _body(self, receive: Receive, send: Send) -> None:
        if ConnectionAction.STALL in self.steps:
            await receive()
            return
        if ConnectionAction.THINK in self.steps:
            await asyncio.sleep(_THINKING_SECONDS)
        events = [step for step in self.steps if isinstance(step, dict)]
        error = next((step for step in self.steps if isinstance(step, Error)), None)
        status = 200
        if error:
            is_rest = self.sent.dialect.binding is Binding.REST
            status = error.code.http_status if is_rest else error.http_status
        body = self._text(error or as_one_reply(events)).encode() if error or events else b""
        await self._start(send, status, "application/json")
        if ConnectionAction.CUT in self.steps:
            await _write(send, body[: len(body) // 2])
            raise ConnectionCut
        await send({"type": "http.response.body", "body": body})


async def _write(send: Send, data: bytes) -> None:
    await send({"type": "http.response.body", "body": data, "more_body": True})


def params_of(sent: Outcome, body: Json) -> Json:
    """In the dialect's own spelling."""
    return as_object(body.get("params")) if sent.dialect.binding is Binding.JSONRPC else body


def shape_faults(sent: Outcome, body: Json) -> Iterator[str]:
    dialect, request = sent.dialect, sent.exchange
    media_type = request.request_headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in _JSON_TYPES:
        yield f"expected a JSON Content-Type, got {quote(media_type)}"
    if dialect.binding is Binding.JSONRPC:
        if body.get("jsonrpc") != "2.0":
            yield f'expected "jsonrpc": "2.0", got {quote(body.get("jsonrpc"))}'
        if body.get("id") is None:
            yield "expected a request id, without which the request is a notification"
    in_query = f"{VERSION_HEADER}={CURRENT}" in request.url
    version = major_minor(request.request_headers.get(VERSION_HEADER, ""))
    if dialect.version == CURRENT and version != CURRENT and not in_query:
        yield f"expected {VERSION_HEADER}: {CURRENT}, got {quote(version) if version else 'none'}"
    params = params_of(sent, body)
    yield from violations("SendMessageRequest", params, dialect.version, dialect.binding)
    role = as_object(read_params(sent.operation, dialect, params).get("message")).get("role")
    if role not in (None, USER):
        yield f"expected the role {USER}, got {quote(role)}"
