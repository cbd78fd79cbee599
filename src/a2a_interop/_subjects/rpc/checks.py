"""Requests that an agent must refuse, and the error that it must refuse each with."""

from a2a_interop._core import MUST, SHOULD, Note, Remarks, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._subjects.rpc.scenarios import (
    incomplete_messages,
    no_message,
    no_request,
    no_such_method,
    not_json,
    unknown_media_type,
    values_out_of_range,
)
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import ErrorCode
from a2a_interop._wire.refusals import is_crash


@check(
    "rpc/parse-error",
    on=not_json,
    level=MUST,
    spec="9.5",
    fix="Catch the JSON parser's exception, and answer -32700 or, over HTTP+JSON, 400.",
)
def parse_error(seen: Attempts) -> Remarks:
    """A body that is not JSON gives a parse error."""
    yield from wrong_refusals(seen, ErrorCode.PARSE)


@check(
    "rpc/invalid-request",
    on=no_request,
    level=MUST,
    spec="9.5",
    fix='Answer -32600 unless the body has "jsonrpc": "2.0" and a method.',
)
def invalid_request(seen: Attempts) -> Remarks:
    """JSON that is no JSON-RPC 2.0 request gives -32600, or -32601 if it names no method."""
    yield from wrong_refusals(seen, ErrorCode.INVALID_REQUEST)


@check(
    "rpc/unknown-method",
    on=no_such_method,
    level=MUST,
    spec="9.5",
    fix="Answer an unknown method with -32601.",
)
def unknown_method(seen: Attempts) -> Remarks:
    """A JSON-RPC method that does not exist gives -32601."""
    yield from wrong_refusals(seen, ErrorCode.METHOD_NOT_FOUND)


@check(
    "rpc/invalid-params",
    on=no_message,
    level=MUST,
    spec="3.3.2",
    fix="Validate parameters before any work, and answer -32602, 400 or INVALID_ARGUMENT.",
)
def invalid_params(seen: Attempts) -> Remarks:
    """A request with no message, or with a value of the wrong type, is refused as invalid."""
    yield from wrong_refusals(seen, ErrorCode.INVALID_PARAMS)


@check(
    "rpc/required-fields",
    on=incomplete_messages,
    level=SHOULD,
    spec="5.7",
    fix="Refuse a message that lacks a field that the proto marks as required.",
)
def required_fields(seen: Attempts) -> Remarks:
    """A message without its messageId, or with no parts, is refused as invalid."""
    others = ErrorCode.INVALID_REQUEST, ErrorCode.CONTENT_TYPE_NOT_SUPPORTED
    yield from wrong_refusals(seen, ErrorCode.INVALID_PARAMS, *others)


@check(
    "rpc/unsupported-media",
    on=unknown_media_type,
    level=SHOULD,
    spec="3.1.1",
    fix="Refuse a part whose media type you cannot read with ContentTypeNotSupportedError.",
)
def unsupported_media(outcome: Outcome) -> Remarks:
    """A file of a media type that nobody supports does not crash the agent.

    The agent may also ignore the file. We cannot see that the type caused an internal error, so
    this is a `should` here.
    """
    if outcome.fault or is_crash(outcome):
        yield unexpected("ContentTypeNotSupportedError for a file of an unknown type", outcome)
    else:
        yield Note(f"got {outcome.describe()}")


@check(
    "rpc/out-of-range",
    on=values_out_of_range,
    level=MUST,
    spec="3.3.2",
    fix="Check each number, state and page token before you use it.",
)
def out_of_range(outcomes: dict[str, Outcome]) -> Remarks:
    """A number out of range, an unknown state or a made-up page token does not crash the agent."""
    for what, outcome in outcomes.items():
        if outcome.fault or is_crash(outcome):
            yield unexpected(f"a validation error for {what}", outcome)
