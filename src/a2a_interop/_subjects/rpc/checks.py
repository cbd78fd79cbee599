"""Requests that an agent must refuse, and unusual ones that it must serve like any other."""

from dataclasses import replace

from a2a_interop._core import INTEROP, MUST, SHOULD, Finding, Note, Remarks, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._subjects.rpc import scenarios
from a2a_interop._subjects.versions.variations import Variation, served_alike
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, ErrorCode
from a2a_interop._wire.refusals import is_crash


@check("rpc/parse-error", on=scenarios.not_json, level=MUST, spec="9.5")
def parse_error(seen: Attempts) -> Remarks:
    """A body that is not JSON gives a parse error.

    Fix: Catch the JSON parser's exception, and answer -32700 or, over HTTP+JSON, 400.
    """
    yield from wrong_refusals(seen, ErrorCode.PARSE)


@check("rpc/invalid-request", on=scenarios.no_request, level=MUST, spec="9.5")
def invalid_request(seen: Attempts) -> Remarks:
    """JSON that is no JSON-RPC 2.0 request gives -32600, or -32601 if it names no method.

    Fix: Answer -32600 unless the body has "jsonrpc": "2.0" and a method.
    """
    yield from wrong_refusals(seen, ErrorCode.INVALID_REQUEST)


@check("rpc/unknown-method", on=scenarios.no_such_method, level=MUST, spec="9.5")
def unknown_method(seen: Attempts) -> Remarks:
    """A JSON-RPC method that does not exist gives -32601.

    Fix: Answer an unknown method with -32601.
    """
    yield from wrong_refusals(seen, ErrorCode.METHOD_NOT_FOUND)


@check("rpc/invalid-params", on=scenarios.no_message, level=MUST, spec="3.3.2")
def invalid_params(seen: Attempts) -> Remarks:
    """A request with no message, or with a value of the wrong type, is refused as invalid.

    1.0 demands the refusal and gives its codes as examples, so there another code is a `should`,
    unless it is that of an internal error.

    Fix: Validate parameters before any work, and answer -32602, 400 or INVALID_ARGUMENT.
    """
    has_a_free_choice = all(
        each.dialect.version == CURRENT and each.error and not is_crash(each)
        for each in seen.outcomes.values()
    )
    for remark in wrong_refusals(seen, ErrorCode.INVALID_PARAMS):
        if isinstance(remark, Finding) and has_a_free_choice:
            yield replace(remark, level=SHOULD)
        else:
            yield remark


@check("rpc/required-fields", on=scenarios.incomplete_messages, level=SHOULD, spec="5.7")
def required_fields(seen: Attempts) -> Remarks:
    """A message without its messageId, or with no parts, is refused as invalid.

    Fix: Refuse a message that lacks a field that the proto marks as required.
    """
    others = ErrorCode.INVALID_REQUEST, ErrorCode.CONTENT_TYPE_NOT_SUPPORTED
    yield from wrong_refusals(seen, ErrorCode.INVALID_PARAMS, *others)


@check("rpc/unsupported-media", on=scenarios.unknown_media_type, level=SHOULD, spec="3.1.1")
def unsupported_media(outcome: Outcome) -> Remarks:
    """A file of a media type that nobody supports does not crash the agent.

    The agent may also ignore the file. We cannot see that the type caused an internal error, so
    this is a `should` here.

    Fix: Refuse a part whose media type you cannot read with ContentTypeNotSupportedError.
    """
    if outcome.fault or is_crash(outcome):
        yield unexpected("ContentTypeNotSupportedError for a file of an unknown type", outcome)
    else:
        yield Note(f"got {outcome.describe()}")


@check("rpc/out-of-range", on=scenarios.values_out_of_range, level=MUST, spec="3.3.2")
def out_of_range(outcomes: dict[str, Outcome]) -> Remarks:
    """A number out of range, an unknown state or a made-up page token does not crash the agent.

    Fix: Check each number, state and page token before you use it.
    """
    for what, outcome in outcomes.items():
        if outcome.fault or is_crash(outcome):
            yield unexpected(f"a validation error for {what}", outcome)


@check("rpc/unknown-fields", on=scenarios.with_later_field, level=SHOULD, spec="5.7")
def unknown_fields(seen: Variation) -> Remarks:
    """A field from a later version of the protocol does not make a request fail.

    Fix: Ignore fields that you do not know. With protobuf, parse with ignore_unknown_fields.
    """
    yield from served_alike(seen, "a request with an unknown field")


@check("rpc/numeric-id", on=scenarios.with_id_0, level=MUST, spec="9.3")
def numeric_id(seen: Variation) -> Remarks:
    """A JSON-RPC request whose id is the number 0 is served.

    Fix: Accept any number as a request's id, 0 included.
    """
    yield from served_alike(seen, "a request with the id 0")


@check("rpc/request-media-type", on=scenarios.with_own_media_type, level=SHOULD, spec="11.1")
def request_media_type(seen: Variation) -> Remarks:
    """Over HTTP+JSON, a request of the type application/a2a+json is served.

    Fix: Parse a body of the type application/a2a+json as JSON.
    """
    yield from served_alike(seen, "a request of the type application/a2a+json")


@check("rpc/upgrade-ignored", on=scenarios.with_upgrade, level=INTEROP, spec="9.1")
def upgrade_ignored(seen: Variation) -> Remarks:
    """Over plain HTTP, a request that offers an upgrade to HTTP/2 is served.

    Java's HTTP client makes that offer by default, and some servers then lose the body.

    Fix: Read the body although you decline the upgrade. With uvicorn, pass --http h11.
    """
    if seen.varied.exchange.status != 101:
        yield from served_alike(seen, "a request that offers an upgrade to h2c")
