"""What Bedrock AgentCore Runtime adds to the protocol. docs/platforms.md cites the sources."""

import json
import re
import uuid
from enum import Enum

from starlette.responses import Response

from a2a_interop._text import quote
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.outcome import Outcome

SESSION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"
REQUEST_ID_HEADER = "X-Amzn-RequestId"
SESSION_ID_LENGTHS = range(33, 257)
CONTAINER_PORT = 9000
PING_PATH = "/ping"
PING_STATES = ("Healthy", "HealthyBusy")
INVOCATION_PATH = re.compile(r"/runtimes/[^/]+/invocations(?=/|$)")


class RuntimeFailure(Enum):
    """An error of the platform's own: a JSON-RPC body under a real HTTP status."""

    NOT_FOUND = -32051, 404, "Resource not found - Requested resource does not exist"
    VALIDATION = -32052, 400, "Validation error - Invalid request data"
    THROTTLED = -32053, 429, "Rate limit exceeded - Too many requests"
    CONFLICT = -32054, 409, "Resource conflict - Resource already exists"
    SESSION_BUSY = -32054, 409, "Session operation in progress, please retry"
    CONTAINER_FAILED = -32055, 424, "Runtime client error - Check your CloudWatch logs"
    INTERNAL = -32603, 500, "Internal error - An unexpected error occurred"

    def __init__(self, code: int, status: int, message: str) -> None:
        self.code, self.status, self.message = code, status, message

    @property
    def retry_reason(self) -> str | None:
        """Why the request is safe to send again, if it is: the agent never got it."""
        return {
            RuntimeFailure.THROTTLED: "it was throttled",
            RuntimeFailure.SESSION_BUSY: "a session operation was in progress",
        }.get(self)


def runtime_failure(outcome: Outcome) -> RuntimeFailure | None:
    error = outcome.error
    if error is None:
        return None
    # The two conflicts share a code and a status.
    if error.code == RuntimeFailure.CONFLICT.code:
        is_busy = "operation in progress" in error.message.lower()
        return RuntimeFailure.SESSION_BUSY if is_busy else RuntimeFailure.CONFLICT
    if error.http_status == RuntimeFailure.THROTTLED.status:
        return RuntimeFailure.THROTTLED
    # An agent has this code too.
    if error.code == RuntimeFailure.INTERNAL.code and not _is_the_platforms_500(outcome):
        return None
    return next((each for each in RuntimeFailure if each.code == error.code), None)


def _is_the_platforms_500(outcome: Outcome) -> bool:
    exchange = outcome.exchange
    return exchange.status == 500 and REQUEST_ID_HEADER in exchange.response_headers


def describe_whole(outcome: Outcome) -> str:
    """Status, code, message, request id and retry reason: all that a support case asks for."""
    failure = runtime_failure(outcome)
    request_id = outcome.exchange.response_headers.get(REQUEST_ID_HEADER)
    reason = failure and failure.retry_reason
    identity = f"request id {quote(request_id)}" if request_id else "no request id"
    retry = f"retryable, as {reason}" if reason else "not retryable"
    return f"{outcome.describe()} ({identity}; {retry})"


def failure_response(failure: RuntimeFailure, request_body: bytes) -> Response:
    envelope = {"jsonrpc": "2.0", "id": object_in(request_body).get("id")}
    error = {"code": failure.code, "message": failure.message}
    # A real id is random. This one keeps a result's message the same from run to run.
    request_id = str(uuid.uuid5(uuid.NAMESPACE_OID, failure.name))
    body = json.dumps(envelope | {"error": error})
    return Response(body, failure.status, {REQUEST_ID_HEADER: request_id}, "application/json")


def describe_own_error(outcome: Outcome) -> str | None:
    return describe_whole(outcome) if runtime_failure(outcome) else None
