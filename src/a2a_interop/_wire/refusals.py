"""Tells apart the ways in which an agent, or what stands before it, says no."""

import re

from a2a_interop._wire.exchange import EVENT_STREAM, Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, Binding, ErrorCode

# A peer does not say whether it follows 1.0.0 or 1.0.1, which changed these.
_HTTP_IN_1_0_0 = {
    ErrorCode.TASK_NOT_CANCELABLE: 409,
    ErrorCode.CONTENT_TYPE_NOT_SUPPORTED: 415,
    ErrorCode.INVALID_AGENT_RESPONSE: 502,
}
_UNIMPLEMENTED_IN_1_0_0 = (
    ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED,
    ErrorCode.UNSUPPORTED_OPERATION,
    ErrorCode.VERSION_NOT_SUPPORTED,
)
_NOT_IMPLEMENTED = (
    ErrorCode.METHOD_NOT_FOUND,
    ErrorCode.TASK_NOT_CANCELABLE,
    *_UNIMPLEMENTED_IN_1_0_0,
)
_DENIAL = re.compile(
    r"unauthori[sz]ed|unauthenticated|forbidden|(access|permission) denied|authenticat|authoriz"
    r"|credential|(invalid|missing|expired|bearer) (token|api.?key)",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"log.?[io]n|sign.?[io]n|password|oauth|authori[sz]e|\bsso\b|saml", re.I)


def has_status_of(outcome: Outcome, code: ErrorCode) -> bool:
    """Whether an HTTP+JSON or gRPC error has a status that §5.4 gives to `code`."""
    error = outcome.error
    if error is None:
        return False
    if error.grpc_status:
        was_unimplemented = code in _UNIMPLEMENTED_IN_1_0_0
        return error.grpc_status in (code.grpc_status, was_unimplemented and "UNIMPLEMENTED")
    # §3.3.2 gives 400 for a validation error only as an example.
    also = _HTTP_IN_1_0_0.get(code, 422 if code.http_status == 400 and not code.is_a2a else 0)
    return error.http_status in (code.http_status, also)


def is_error(outcome: Outcome, *codes: ErrorCode) -> bool:
    """By the error's name, or by its status where the binding gave no name."""
    error = outcome.error
    if error is None:
        return False
    if outcome.dialect.binding is Binding.JSONRPC or error.code is not None:
        return error.code in codes
    if outcome.dialect.version == LEGACY:
        # 0.3 maps no error to a status, but a refusal is neither a crash nor a missing method.
        if error.http_status in (405, 501):
            return any(code in _NOT_IMPLEMENTED for code in codes)
        if (error.http_status or 0) >= 500:
            return ErrorCode.INTERNAL in codes
        return any(code is not ErrorCode.METHOD_NOT_FOUND for code in codes)
    return any(has_status_of(outcome, code) for code in codes)


def is_login(exchange: Exchange) -> bool:
    """A page that asks a person to sign in, or a redirect to one."""
    if 300 <= (exchange.status or 0) < 400:
        return bool(_LOGIN.search(exchange.response_headers.get("location", "")))
    if exchange.status != 200 or exchange.media_type == EVENT_STREAM:
        return False
    page = exchange.body[:65_536].decode(errors="replace")
    is_html = exchange.media_type == "text/html" or page.lstrip().startswith("<")
    return is_html and bool(_LOGIN.search(page))


def is_denied(outcome: Outcome) -> bool:
    """The caller was not let in. JSON-RPC has no code for that, so its words count (§3.3.2)."""
    error = outcome.error
    if is_login(outcome.exchange) or (error and error.http_status in (401, 403)):
        return True
    if error is None or outcome.dialect.binding is not Binding.JSONRPC:
        return False
    is_custom = error.code == ErrorCode.INVALID_REQUEST or error.code not in list(ErrorCode)
    return error.code in (401, 403) or (is_custom and bool(_DENIAL.search(error.message)))


def is_crash(outcome: Outcome) -> bool:
    """The agent failed, as opposed to refusing."""
    error = outcome.error
    if error is None or error.code is not None:
        return error is not None and error.code == ErrorCode.INTERNAL
    return error.http_status == 500
