"""Requests that an agent must refuse, and the error that it must refuse each with."""

from collections.abc import Iterator

from a2a_interop._core.check import MUST, SHOULD, Finding, Note, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, ErrorCode
from a2a_interop._wire.refusals import is_crash

Remarks = Iterator[Finding | Note]


@check(
    "task/not-found",
    level=MUST,
    spec="3.4.2",
    fix="Answer an unknown task id with TaskNotFoundError, and never adopt a caller's id.",
)
def not_found(seen: Attempts) -> Remarks:
    """Each operation on a task that does not exist gives TaskNotFoundError."""
    yield from wrong_refusals(seen, ErrorCode.TASK_NOT_FOUND)


@check(
    "task/ended-takes-no-message",
    level=MUST,
    spec="3.1.1",
    fix="Refuse a message to a task in a terminal state with UnsupportedOperationError.",
)
def ended_takes_no_message(seen: Attempts) -> Remarks:
    """A message to a task that has ended gives UnsupportedOperationError (in 0.3, any error)."""
    is_legacy = any(each.dialect.version == LEGACY for each in seen.outcomes.values())
    others = [code for code in ErrorCode if is_legacy and code is not ErrorCode.INTERNAL]
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION, *others)


@check(
    "task/ended-not-cancelable",
    level=MUST,
    spec="3.1.5",
    fix="Refuse to cancel a task in a terminal state with TaskNotCancelableError.",
)
def ended_not_cancelable(seen: Attempts) -> Remarks:
    """CancelTask on a task that has ended gives TaskNotCancelableError.

    An agent that cancels nothing may give UnsupportedOperationError.
    """
    yield from wrong_refusals(seen, ErrorCode.TASK_NOT_CANCELABLE, ErrorCode.UNSUPPORTED_OPERATION)


@check(
    "stream/ended-not-subscribable",
    level=MUST,
    spec="3.1.6",
    fix="Refuse to subscribe to a task in a terminal state with UnsupportedOperationError.",
)
def ended_not_subscribable(seen: Attempts) -> Remarks:
    """SubscribeToTask on a task that has ended gives UnsupportedOperationError."""
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check(
    "task/context-mismatch",
    level=MUST,
    spec="3.4.3",
    fix="Compare the message's contextId with its task's, and refuse the message if they differ.",
)
def context_mismatch(outcome: Outcome) -> Remarks:
    """A message whose contextId is not that of its task is refused."""
    if outcome.error is None:
        yield unexpected("an error for a contextId that is not the task's", outcome)


@check(
    "rpc/parse-error",
    level=MUST,
    spec="9.5",
    fix="Catch the JSON parser's exception, and answer -32700 or, over HTTP+JSON, 400.",
)
def parse_error(seen: Attempts) -> Remarks:
    """A body that is not JSON gives a parse error."""
    yield from wrong_refusals(seen, ErrorCode.PARSE)


@check(
    "rpc/invalid-request",
    level=MUST,
    spec="9.5",
    fix='Answer -32600 unless the body has "jsonrpc": "2.0" and a method.',
)
def invalid_request(seen: Attempts) -> Remarks:
    """JSON that is no JSON-RPC 2.0 request gives -32600, or -32601 if it names no method."""
    yield from wrong_refusals(seen, ErrorCode.INVALID_REQUEST)


@check("rpc/unknown-method", level=MUST, spec="9.5", fix="Answer an unknown method with -32601.")
def unknown_method(seen: Attempts) -> Remarks:
    """A JSON-RPC method that does not exist gives -32601."""
    yield from wrong_refusals(seen, ErrorCode.METHOD_NOT_FOUND)


@check(
    "rpc/invalid-params",
    level=MUST,
    spec="3.3.2",
    fix="Validate parameters before any work, and answer -32602, 400 or INVALID_ARGUMENT.",
)
def invalid_params(seen: Attempts) -> Remarks:
    """A request with no message, or with a value of the wrong type, is refused as invalid."""
    yield from wrong_refusals(seen, ErrorCode.INVALID_PARAMS)


@check(
    "rpc/required-fields",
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
    level=MUST,
    spec="3.3.2",
    fix="Check each number, state and page token before you use it.",
)
def out_of_range(outcomes: dict[str, Outcome]) -> Remarks:
    """A number out of range, an unknown state or a made-up page token does not crash the agent."""
    for what, outcome in outcomes.items():
        if outcome.fault or is_crash(outcome):
            yield unexpected(f"a validation error for {what}", outcome)
