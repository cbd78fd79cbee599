"""Names and numbers that the specification fixes (§5.3, §5.4)."""

import re
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

CARD_PATH = "/.well-known/agent-card.json"
VERSION_HEADER = "A2A-Version"
EXTENSIONS_HEADER = "A2A-Extensions"
CURRENT = "1.0"
LEGACY = "0.3"
EARLY = "0.2"
"""Nearly 0.3 on the wire, so it has no dialect of its own."""
ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"
ERROR_DOMAIN = "a2a-protocol.org"


def major_minor(version: str) -> str:
    """The part of a protocol version that counts (§3.6)."""
    return ".".join(version.strip().split(".")[:2])


def spoken_as(version: str) -> str | None:
    """The version whose messages an interface of `version` takes. None if we know of none."""
    short = major_minor(version)
    if short in (EARLY, LEGACY):
        return LEGACY
    return CURRENT if re.fullmatch(r"1\.(0|[1-9][0-9]{0,3})", short) else None


class Binding(StrEnum):
    JSONRPC = "JSONRPC"
    REST = "HTTP+JSON"
    GRPC = "GRPC"


@dataclass(frozen=True)
class Dialect:
    binding: Binding
    version: str = CURRENT
    declared: str = field(default="", compare=False)
    """The Major.Minor in the card, which may be 0.2 or a later 1.x."""

    @property
    def announced(self) -> str:
        """For A2A-Version. A 1.1 interface may refuse 1.0 (§3.6.2), and 0.2 reads no header."""
        return self.declared if self.declared and self.version == CURRENT else self.version

    def __str__(self) -> str:
        return f"{self.binding} {self.announced}"


class Operation(StrEnum):
    SEND = "SendMessage"
    STREAM = "SendStreamingMessage"
    GET_TASK = "GetTask"
    LIST_TASKS = "ListTasks"
    CANCEL = "CancelTask"
    SUBSCRIBE = "SubscribeToTask"
    CREATE_PUSH = "CreateTaskPushNotificationConfig"
    GET_PUSH = "GetTaskPushNotificationConfig"
    LIST_PUSH = "ListTaskPushNotificationConfigs"
    DELETE_PUSH = "DeleteTaskPushNotificationConfig"
    EXTENDED_CARD = "GetExtendedAgentCard"

    @property
    def streams(self) -> bool:
        return self in (Operation.STREAM, Operation.SUBSCRIBE)

    @property
    def sends_message(self) -> bool:
        return self in (Operation.SEND, Operation.STREAM)


class State(StrEnum):
    SUBMITTED = "TASK_STATE_SUBMITTED"
    WORKING = "TASK_STATE_WORKING"
    COMPLETED = "TASK_STATE_COMPLETED"
    FAILED = "TASK_STATE_FAILED"
    CANCELED = "TASK_STATE_CANCELED"
    REJECTED = "TASK_STATE_REJECTED"
    INPUT_REQUIRED = "TASK_STATE_INPUT_REQUIRED"
    AUTH_REQUIRED = "TASK_STATE_AUTH_REQUIRED"


UNSUCCESSFUL_STATES = frozenset({State.FAILED, State.CANCELED, State.REJECTED})
TERMINAL_STATES = UNSUCCESSFUL_STATES | {State.COMPLETED}
INTERRUPTED_STATES = frozenset({State.INPUT_REQUIRED, State.AUTH_REQUIRED})
SETTLED_STATES = TERMINAL_STATES | INTERRUPTED_STATES
USER = "ROLE_USER"
AGENT = "ROLE_AGENT"


class ErrorCode(IntEnum):
    """JSON-RPC codes. An A2A error's name here is its ErrorInfo reason (§11.6)."""

    PARSE = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL = -32603
    TASK_NOT_FOUND = -32001
    TASK_NOT_CANCELABLE = -32002
    PUSH_NOTIFICATION_NOT_SUPPORTED = -32003
    UNSUPPORTED_OPERATION = -32004
    CONTENT_TYPE_NOT_SUPPORTED = -32005
    INVALID_AGENT_RESPONSE = -32006
    EXTENDED_AGENT_CARD_NOT_CONFIGURED = -32007
    EXTENSION_SUPPORT_REQUIRED = -32008
    VERSION_NOT_SUPPORTED = -32009

    @property
    def is_a2a(self) -> bool:
        return self > -32100

    @property
    def http_status(self) -> int:
        return _STATUSES.get(self, _FAILED_PRECONDITION)[0]

    @property
    def grpc_status(self) -> str:
        return _STATUSES.get(self, _FAILED_PRECONDITION)[1]


_FAILED_PRECONDITION = (400, "FAILED_PRECONDITION")
_STATUSES = {
    ErrorCode.PARSE: (400, "INVALID_ARGUMENT"),
    ErrorCode.INVALID_REQUEST: (400, "INVALID_ARGUMENT"),
    ErrorCode.METHOD_NOT_FOUND: (404, "UNIMPLEMENTED"),
    ErrorCode.INVALID_PARAMS: (400, "INVALID_ARGUMENT"),
    ErrorCode.INTERNAL: (500, "INTERNAL"),
    ErrorCode.TASK_NOT_FOUND: (404, "NOT_FOUND"),
    ErrorCode.CONTENT_TYPE_NOT_SUPPORTED: (400, "INVALID_ARGUMENT"),
    ErrorCode.INVALID_AGENT_RESPONSE: (500, "INTERNAL"),
}


def extensions_header(version: str | None) -> str:
    is_legacy = major_minor(version or LEGACY) == LEGACY
    return "X-A2A-Extensions" if is_legacy else EXTENSIONS_HEADER
