"""What is wrong with any request that sends a message, whatever the case."""

from collections.abc import Iterator

from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, USER, VERSION_HEADER, Binding, major_minor
from a2a_interop._wire.schema import violations
from a2a_interop._wire.spelling import read_params

_JSON_TYPES = ("application/json", "application/a2a+json")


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
