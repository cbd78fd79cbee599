"""Agents that know a caller, and overlook what it may do."""

from starlette.responses import JSONResponse, Response

from a2a_interop._faults.altered_server import JSONRPC, REST, FiledSecret
from a2a_interop._faults.guards import (
    ALICE,
    AS_ALICE,
    BOB,
    Guard,
    Incoming,
    by_token,
    guarded_proof,
    unauthorized,
)
from a2a_interop._faults.proof import passing, proofs_about
from a2a_interop._faults.responses import error_response
from a2a_interop._wire.protocol import ErrorCode, Operation

_SCOPE = "auth/scope-enforced"
_scope = proofs_about(
    "scope",
    guarded_proof,
    target=AS_ALICE | {"underscoped_credential": {"bearer": FiledSecret(BOB)}},
)


def _bob_only_reads(incoming: Incoming) -> str | None:
    may = (ALICE,) if incoming.operation and incoming.operation.sends_message else (ALICE, BOB)
    return incoming.token if incoming.token in may else None


def _bob_streams_too(incoming: Incoming) -> str | None:
    streams = incoming.token == BOB and incoming.operation and incoming.operation.streams
    return BOB if streams else _bob_only_reads(incoming)


def _forbidden(incoming: Incoming) -> Response:
    is_known = incoming.token == BOB
    return (
        JSONResponse({"error": "insufficient_scope"}, 403) if is_known else unauthorized(incoming)
    )


def _bob_does_not_stream(incoming: Incoming) -> str | None:
    is_his_stream = (incoming.token, incoming.operation) == (BOB, Operation.STREAM)
    return None if is_his_stream else by_token(incoming)


def _no_such_method(incoming: Incoming) -> Response:
    if incoming.token != BOB:
        return unauthorized(incoming)
    return error_response(incoming.body, ErrorCode.METHOD_NOT_FOUND, "no such method")


PROOFS = [
    passing(
        _scope(
            "a reader may not send",
            app=Guard(_bob_only_reads, _forbidden),
            dialects=[JSONRPC, REST],
        ),
        _SCOPE,
    ),
    _scope("it is never looked at", {_SCOPE: "SendMessage got"}),
    _scope(
        "not on a stream",
        {_SCOPE: "SendStreamingMessage got"},
        app=Guard(_bob_streams_too, _forbidden),
    ),
    _scope(
        "it is not looked at, and a stream is no method",
        {_SCOPE: "SendMessage got"},
        app=Guard(_bob_does_not_stream, _no_such_method),
    ),
    _scope("401 for a known caller", {_SCOPE: "expected 403"}, app=Guard(_bob_only_reads)),
]
