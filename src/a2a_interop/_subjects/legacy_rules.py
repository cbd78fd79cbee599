"""Where protocol 0.3 asks less of an agent than 1.0 does."""

from a2a_interop._results import Level
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, ErrorCode

_NO_SUCH_METHOD = (
    ErrorCode.METHOD_NOT_FOUND,
    ErrorCode.UNSUPPORTED_OPERATION,
    ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED,
)


def in_0_3(level: Level, outcome: Outcome) -> Level | None:
    """For `Finding.level`. In 1.0 the check's own level stands."""
    return level if outcome.dialect.version == LEGACY else None


def is_left_out(outcome: Outcome) -> bool:
    """For a method that 0.3 makes optional (its 11.1.3): the agent says that it has none."""
    error = outcome.error
    if error is None or outcome.dialect.version != LEGACY:
        return False
    if error.code is not None:
        return error.code in _NO_SUCH_METHOD
    has_no_route = error.http_status in (404, 405) and not error.grpc_status
    return has_no_route or error.http_status == 501
