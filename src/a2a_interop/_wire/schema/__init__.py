"""The protocol's objects as tables, and how a JSON value departs from them."""

from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect, Operation
from a2a_interop._wire.schema import current, legacy
from a2a_interop._wire.schema.model import Schema
from a2a_interop._wire.schema.validation import Kind, Violation, both_ends, validate

__all__ = [
    "Kind",
    "Violation",
    "both_ends",
    "is_harmless_gap",
    "request_type",
    "result_type",
    "result_violations",
    "schema_of",
    "violations",
]

_RESULT_TYPES = {
    Operation.SEND: "SendMessageResponse",
    Operation.STREAM: "StreamResponse",
    Operation.SUBSCRIBE: "StreamResponse",
    Operation.GET_TASK: "Task",
    Operation.CANCEL: "Task",
    Operation.LIST_TASKS: "ListTasksResponse",
    Operation.CREATE_PUSH: "TaskPushNotificationConfig",
    Operation.GET_PUSH: "TaskPushNotificationConfig",
    Operation.LIST_PUSH: "ListTaskPushNotificationConfigsResponse",
    Operation.DELETE_PUSH: "Empty",
    Operation.EXTENDED_CARD: "AgentCard",
}
# The card in §8.4.1 leaves a required list and a description empty, against §5.7.
_OFTEN_EMPTY = (".skills", ".tags", "Modes", ".description", ".provider.url", ".organization")


def is_harmless_gap(violation: Violation, binding: Binding | None = None) -> bool:
    """A descriptive field of a card is empty. gRPC cannot tell that from its being absent."""
    kinds = (Kind.EMPTY, Kind.MISSING) if binding is Binding.GRPC else (Kind.EMPTY,)
    return violation.kind in kinds and violation.path.endswith(_OFTEN_EMPTY)


def schema_of(dialect: Dialect) -> Schema:
    if dialect.version == CURRENT:
        return current.SCHEMA
    return legacy.JSON_SCHEMA if dialect.binding is Binding.JSONRPC else legacy.PROTO_SCHEMA


def request_type(operation: Operation, version: str) -> str:
    if operation.sends_message:
        return "SendMessageRequest"
    if operation is Operation.CREATE_PUSH and version == CURRENT:
        return "TaskPushNotificationConfig"
    return f"{operation}Request"


def result_type(operation: Operation) -> str:
    return _RESULT_TYPES[operation]


def violations(
    type_name: str, value: object, version: str, binding: Binding = Binding.JSONRPC
) -> list[Violation]:
    """`type_name` is the object's name in 1.0. The binding matters only in 0.3."""
    return validate(schema_of(Dialect(binding, version)), type_name, value)


def result_violations(operation: Operation, dialect: Dialect, result: object) -> list[Violation]:
    """Judge one of an outcome's `raw_results`."""
    if operation is Operation.DELETE_PUSH:
        return []  # §3.1.10 leaves the confirmation to the implementation.
    type_name = result_type(operation)
    if (operation, dialect) == (Operation.LIST_PUSH, Dialect(Binding.JSONRPC, LEGACY)):
        type_name = "[TaskPushNotificationConfig]"
    if (operation, dialect) == (Operation.EXTENDED_CARD, Dialect(Binding.REST, LEGACY)):
        # The text of 0.3 gives this route the published card, and its proto the protobuf one.
        as_published = violations(type_name, result, LEGACY)
        return min(as_published, violations(type_name, result, LEGACY, Binding.REST), key=len)
    found = violations(type_name, result, dialect.version, dialect.binding)
    if operation is Operation.EXTENDED_CARD:
        return [each for each in found if not is_harmless_gap(each, dialect.binding)]
    return found
