"""Each error, and what surrounds a result, judged on every response of an interface."""

import json
from collections.abc import Iterator, Sequence

from a2a_interop._core import INTEROP, MUST, SHOULD, Finding, Note, Remarks, check
from a2a_interop._subjects.rpc.scenarios import every_response, responses_in
from a2a_interop._text import plural, quote
from a2a_interop._wire.damaged_text import stack_trace_in
from a2a_interop._wire.exchange import EVENT_STREAM
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import (
    CURRENT,
    ERROR_DOMAIN,
    ERROR_INFO,
    Binding,
    Dialect,
    ErrorCode,
    Operation,
)
from a2a_interop._wire.refusals import has_status_of, is_denied

Outcomes = Sequence[Outcome]
_OVER_JSONRPC = responses_in(lambda dialect: dialect.binding is Binding.JSONRPC)
_WITH_A_STATUS = responses_in(
    lambda dialect: dialect.version == CURRENT and dialect.binding is not Binding.JSONRPC
)
_JSON_TYPES = ("application/json", "application/a2a+json")
_PROBLEM = "application/problem+json"
"""An example in §6.4 uses it, against §11.6."""
_A_MESSAGE = "an error to have a message, got none"


def _envelopes(outcomes: Outcomes) -> Iterator[tuple[Outcome, Json]]:
    """Leaves out what a gateway or web server, and not the agent, may have written."""
    for outcome in outcomes:
        for document in map(as_object, outcome.documents):
            if (outcome.exchange.status == 200 or "jsonrpc" in document) and not is_denied(outcome):
                yield outcome, document


@check("rpc/envelope", on=_OVER_JSONRPC, level=MUST, spec="9.3")
def envelope(outcomes: Outcomes) -> Remarks:
    """Every JSON-RPC response and event says "2.0", and has a result or an error but not both.

    Fix: Wrap each response and event in {"jsonrpc": "2.0", "id": ..., "result" or "error": ...}.
    """
    for outcome, document in _envelopes(outcomes):
        if document.get("jsonrpc") != "2.0":
            got = quote(document["jsonrpc"]) if "jsonrpc" in document else "none"
            yield Finding(f'expected "jsonrpc": "2.0", got {got}', [outcome.exchange])
        if "result" in document and "error" in document:
            yield Finding("expected a result or an error, got both members", [outcome.exchange])
    yield Note(f"judged {plural(len(outcomes), 'response')}")


@check("rpc/id", on=_OVER_JSONRPC, level=MUST, spec="9.3")
def request_id(outcomes: Outcomes) -> Remarks:
    """Every JSON-RPC response and event has the id of its request, be it text, a number or 0.

    Fix: Copy the request's id, with its type, into the response and into each event.
    """
    for outcome, document in _envelopes(outcomes):
        sent, got = object_in(outcome.exchange.request_body).get("id"), document.get("id")
        code = outcome.error and outcome.error.code
        may_be_null = sent is None or code in (ErrorCode.PARSE, ErrorCode.INVALID_REQUEST)
        is_same = got == sent and not isinstance(got, bool)
        if "jsonrpc" in document and not is_same and not (may_be_null and got is None):
            expected = f"expected the id {json.dumps(sent)} in the reply to {outcome.operation}"
            yield Finding(f"{expected}, got {json.dumps(got)[:80]}", [outcome.exchange])
            return


@check(
    "rpc/content-type",
    on=responses_in(lambda dialect: dialect.binding is not Binding.GRPC),
    level=MUST,
    spec="9.1",
)
def content_type(outcomes: Outcomes) -> Remarks:
    """Every JSON response is labelled as JSON.

    Over HTTP+JSON, 1.0 only recommends a media type (§11.1), so there this is a `should`.

    Fix: Send JSON as application/json or, over HTTP+JSON, as application/a2a+json.
    """
    for outcome in outcomes:
        exchange = outcome.exchange
        is_streamed = outcome.operation.streams and (
            outcome.succeeded or exchange.media_type == EVENT_STREAM
        )
        is_agents = outcome.succeeded or (outcome.error and outcome.error.raw)
        is_labelled = exchange.media_type in (*_JSON_TYPES, _PROBLEM)
        if outcome.documents and is_agents and not is_streamed and not is_labelled:
            got = quote(exchange.media_type) if exchange.media_type else "no content type"
            level = SHOULD if outcome.dialect == Dialect(Binding.REST) else MUST
            yield Finding(f"expected application/json, got {got}", [exchange], level=level)


def _errors(outcomes: Outcomes) -> Iterator[tuple[Outcome, object]]:
    for outcome in outcomes:
        document = as_object(outcome.documents[-1] if outcome.documents else None)
        is_agents = outcome.dialect.binding is not Binding.JSONRPC or (
            "jsonrpc" in document or outcome.exchange.status == 200
        )
        if is_agents and document.get("error") is not None and not is_denied(outcome):
            yield outcome, document["error"]


def _details_of(outcome: Outcome, error: object) -> tuple[str, object]:
    key = "data" if outcome.dialect.binding is Binding.JSONRPC else "details"
    return key, as_object(error).get(key)


def _error_faults(outcome: Outcome, error: object) -> Iterator[str]:
    if not isinstance(error, dict):
        yield f"an error to be an object, got {quote(error)}"
        return
    code, status = error.get("code"), outcome.exchange.status
    if type(code) is not int:
        yield f"an error's code to be an integer, got {json.dumps(code)[:40]}"
    elif outcome.dialect.binding is Binding.REST and status not in (code, 200):
        yield f"an error's code to be its HTTP status {status}, got {code}"
    if not as_text(error.get("message")).strip():
        yield _A_MESSAGE
    key, details = _details_of(outcome, error)
    is_untyped = isinstance(details, list) and not all(as_object(d).get("@type") for d in details)
    if is_untyped and outcome.dialect.version == CURRENT:
        yield f"an @type on each object in an error's {key}, got one without"


@check(
    "rpc/error-shape",
    on=responses_in(
        lambda dialect: dialect.version == CURRENT or dialect.binding is Binding.JSONRPC
    ),
    level=MUST,
    spec="3.3.2",
)
def error_shape(outcomes: Outcomes) -> Remarks:
    """Every error has a code and a message, and each of its details has an @type.

    0.3 asks only that the message is a string, so there a blank one is a `should`.

    Fix: Give each error an integer code and a message, and each of its details an @type.
    """
    for outcome, error in _errors(outcomes):
        for expected in _error_faults(outcome, error):
            is_blank = expected == _A_MESSAGE and isinstance(as_object(error).get("message"), str)
            level = SHOULD if is_blank and outcome.dialect.version != CURRENT else MUST
            yield Finding(f"expected {expected}", [outcome.exchange], level=level)


@check(
    "rpc/error-details",
    on=responses_in(
        lambda dialect: dialect.version == CURRENT and dialect.binding is not Binding.GRPC
    ),
    level=SHOULD,
    spec="9.5",
)
def error_details(outcomes: Outcomes) -> Remarks:
    """An error of protocol 1.0 that has details has them as a list.

    Fix: Make an error's data a list of objects with an @type, such as a google.rpc.ErrorInfo.
    """
    for outcome, error in _errors(outcomes):
        key, details = _details_of(outcome, error)
        if details is not None and not isinstance(details, list):
            got = "an object" if isinstance(details, dict) else quote(details, 60)
            yield Finding(f"expected an error's {key} to be a list, got {got}", [outcome.exchange])
            return


def _must_be_named(outcome: Outcome) -> bool:
    """Whether the status can only stand for one of A2A's own errors."""
    is_about_a_task = outcome.operation in (Operation.GET_TASK, Operation.CANCEL)
    is_precondition = outcome.error and outcome.error.raw.get("status") == "FAILED_PRECONDITION"
    is_not_found = is_about_a_task and has_status_of(outcome, ErrorCode.TASK_NOT_FOUND)
    return bool(is_not_found or is_precondition)


@check("rpc/error-info", on=_WITH_A_STATUS, level=MUST, spec="11.6")
def error_info(outcomes: Outcomes) -> Remarks:
    """Over HTTP+JSON and gRPC, each of A2A's own errors names itself in an ErrorInfo.

    Fix: Answer with a google.rpc.Status whose details hold an ErrorInfo, with the error's name as
    its reason and a2a-protocol.org as its domain.
    """
    for outcome in outcomes:
        if outcome.error is None or outcome.exchange.media_type == _PROBLEM:
            continue
        details = as_objects(outcome.error.raw.get("details"))
        infos = [detail for detail in details if detail.get("@type") == ERROR_INFO]
        code = outcome.error.code
        if code is None and _must_be_named(outcome) and all(d.get("@type") for d in details):
            got = f"the reason {quote(infos[0].get('reason'))}" if infos else "none"
            message = (
                f"expected an ErrorInfo that names the error of {outcome.operation}, got {got}"
            )
            yield Finding(message, [outcome.exchange])
        is_a2a = code in list(ErrorCode) and ErrorCode(code).is_a2a
        if is_a2a and infos and all(info.get("domain") != ERROR_DOMAIN for info in infos):
            got = quote(infos[0].get("domain") or "")
            yield Finding(f"expected the domain {ERROR_DOMAIN}, got {got}", [outcome.exchange])


@check("rpc/error-status", on=_WITH_A_STATUS, level=MUST, spec="5.4")
def error_status(outcomes: Outcomes) -> Remarks:
    """Over HTTP+JSON and gRPC, each of A2A's own errors has its status from 1.0.0 or 1.0.1.

    Fix: Give each error the HTTP or gRPC status that the table in §5.4 gives it.
    """
    for outcome in outcomes:
        error = outcome.error
        if error and error.code in list(ErrorCode) and outcome.exchange.media_type != EVENT_STREAM:
            code = ErrorCode(error.code)
            if code.is_a2a and not has_status_of(outcome, code):
                expected = code.grpc_status if error.grpc_status else f"HTTP {code.http_status}"
                got = error.grpc_status or f"HTTP {error.http_status}"
                yield Finding(f"expected {expected} for {code.name}, got {got}", [outcome.exchange])


@check("rpc/no-stack-trace", on=every_response, level=INTEROP, spec="3.3.2")
def no_stack_trace(outcomes: Outcomes) -> Remarks:
    """No error hands the caller a stack trace, with the paths and code that it shows.

    Fix: Log the exception, and send the caller only what it can act on.
    """
    for outcome in outcomes:
        if outcome.error and stack_trace_in(outcome.exchange.body.decode(errors="replace")):
            message = f"expected a plain error from {outcome.operation}, got a stack trace"
            yield Finding(message, [outcome.exchange])
            return
