"""Decodes an exchange as one A2A operation, whichever dialect it was in."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange, Fault
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, object_in
from a2a_interop._wire.protocol import (
    CURRENT,
    ERROR_INFO,
    LEGACY,
    VERSION_HEADER,
    Binding,
    Dialect,
    ErrorCode,
    Operation,
    major_minor,
)
from a2a_interop._wire.reply import Reply
from a2a_interop._wire.routes import grpc_path, jsonrpc_operation, match_rest, operations_of
from a2a_interop._wire.spelling import in_usual_form, read_result

_T = TypeVar("_T")


@dataclass(frozen=True)
class RemoteError:
    """An error that the other side reported."""

    code: int | None
    """The JSON-RPC code, or the one that an ErrorInfo reason stands for."""
    message: str
    http_status: int | None = None
    """Over gRPC, the HTTP status that the gRPC status stands for."""
    raw: Json = field(default_factory=dict)
    grpc_status: str | None = None
    """Set only over gRPC."""

    def is_like(self, other: "RemoteError | None") -> bool:
        """Whatever their words."""
        return bool(other and (self.code, self.http_status) == (other.code, other.http_status))

    def __str__(self) -> str:
        labels = [f"HTTP {self.http_status}"] if self.http_status not in (None, 200) else []
        if self.grpc_status:
            labels = [f"gRPC {self.grpc_status}"]
        if self.code is not None:
            labels.append(f"error {self.code}")
        return f"{', '.join(labels) or 'error'} {quote(self.message)}"


@dataclass(eq=False)
class Outcome:
    operation: Operation
    dialect: Dialect
    exchange: Exchange
    documents: list[object] = field(default_factory=list)
    """Each JSON body or frame, as sent."""
    raw_results: list[object] = field(default_factory=list)
    """Each result out of its envelope, in the dialect's own spelling."""
    results: list[Json] = field(default_factory=list)
    """Each result as a tolerant client reads it, in the spelling of 1.0."""
    error: RemoteError | None = None
    fault: Fault | None = None

    @property
    def succeeded(self) -> bool:
        return self.error is None and self.fault is None

    @property
    def result(self) -> Json:
        return self.results[0] if self.results else {}

    @cached_property
    def reply(self) -> Reply:
        if self.operation in (Operation.GET_TASK, Operation.CANCEL):
            return Reply.of({"task": task} for task in self.results)
        return Reply.of(self.results)

    def describe(self) -> str:
        """What came back, to follow "got" in a message."""
        if self.error:
            return str(self.error)
        return self.fault.message if self.fault else "a successful response"


def once_per_outcome(read: Callable[[Outcome], _T]) -> Callable[[Outcome], _T]:
    """A long reply is slow to go through, and many checks ask the same of it."""
    known: WeakKeyDictionary[Outcome, _T] = WeakKeyDictionary()

    def remembered(outcome: Outcome) -> _T:
        if outcome not in known:
            known[outcome] = read(outcome)
        return known[outcome]

    return remembered


def decode(operation: Operation, dialect: Dialect, exchange: Exchange) -> Outcome:
    outcome = Outcome(operation, dialect, exchange, fault=exchange.fault)
    unreadable = None
    for frame in exchange.frames:
        try:
            document = json.loads(frame.data)
        except (ValueError, RecursionError):
            unreadable = Fault("protocol", f"a response that is not JSON: {quote(frame.data)}")
            break
        outcome.documents.append(document)
        _open_envelope(outcome, document)
    status = exchange.status
    if outcome.error is None and status is not None and status >= 300:
        body = exchange.frames[0].data if exchange.frames else ""
        outcome.error = RemoteError(None, body, status)
    elif outcome.succeeded:
        outcome.fault = unreadable or _missing_result(outcome)
    return outcome


def _open_envelope(outcome: Outcome, document: object) -> None:
    envelope, status = as_object(document), outcome.exchange.status
    is_jsonrpc = outcome.dialect.binding is Binding.JSONRPC
    if envelope.get("error") is not None:
        outcome.error = _remote_error(envelope["error"], status, outcome.dialect)
    elif (status or 0) >= 300:
        # 0.3 gives an HTTP+JSON error no envelope.
        if outcome.dialect == Dialect(Binding.REST, LEGACY) and "message" in envelope:
            outcome.error = _remote_error(envelope, status, outcome.dialect)
    elif not is_jsonrpc or "result" in envelope:
        result = envelope["result"] if is_jsonrpc else document
        result = in_usual_form(outcome.operation, outcome.dialect, result)
        outcome.raw_results.append(result)
        outcome.results.append(read_result(outcome.operation, outcome.dialect, result))


def _remote_error(value: object, http_status: int | None, dialect: Dialect) -> RemoteError:
    error = as_object(value)
    code = error.get("code")
    # A code given as text is reported once, by the check of an error's shape.
    code = next((each for each in ErrorCode if code == str(each.value)), code)
    if dialect.binding is not Binding.JSONRPC and not (
        dialect.version == LEGACY and code in list(ErrorCode)
    ):
        code = None
    for detail in as_objects(error.get("details")):
        if detail.get("@type") == ERROR_INFO:
            code = ErrorCode.__members__.get(as_text(detail.get("reason")), code)
    message = as_text(error.get("message") or value)
    if dialect.binding is Binding.GRPC:
        return RemoteError(code and int(code), message, error["code"], error, error["status"])
    return RemoteError(int(code) if isinstance(code, int) else None, message, http_status, error)


def _missing_result(outcome: Outcome) -> Fault | None:
    may_be_empty = Dialect(Binding.REST, outcome.dialect.version), Operation.DELETE_PUSH
    if outcome.results or (outcome.dialect, outcome.operation) == may_be_empty:
        return None
    return Fault("protocol", "a response with neither a result nor an error")


def recognise(exchange: Exchange) -> Outcome | None:
    """Decode a recorded exchange, or return None if its request is no A2A operation."""
    method = object_in(exchange.request_body).get("method")
    for version in (CURRENT, LEGACY):
        if operation := jsonrpc_operation(method, version):
            return decode(operation, Dialect(Binding.JSONRPC, version), exchange)
    path = urlsplit(exchange.url).path
    # A 1.0 interface may itself sit under /v1, so the path alone does not give the version.
    asks_current = major_minor(exchange.request_headers.get(VERSION_HEADER, "")) == CURRENT
    for version in (CURRENT, LEGACY) if asks_current else (LEGACY, CURRENT):
        if match := match_rest(exchange.method, path, version):
            return decode(match.operation, Dialect(Binding.REST, version), exchange)
        dialect = Dialect(Binding.GRPC, version)
        for operation in operations_of(dialect):
            if path == grpc_path(operation, version):
                return decode(operation, dialect, exchange)
    return None
