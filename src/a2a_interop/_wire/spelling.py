"""Moves parameters and results between the JSON of 1.0 and that of any dialect."""

from a2a_interop._wire import legacy, legacy_proto
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect, Operation
from a2a_interop._wire.tolerance import as_meant


def write_params(operation: Operation, dialect: Dialect, params: Json, tenant: str = "") -> Json:
    if dialect.version == CURRENT:
        return ({"tenant": tenant} if tenant else {}) | params
    if dialect.binding is Binding.JSONRPC:
        return legacy.downgrade_params(operation, params)
    return legacy_proto.downgrade_params(operation, params)


def read_params(operation: Operation, dialect: Dialect, params: Json) -> Json:
    if dialect.version == CURRENT:
        return params
    if dialect.binding is Binding.JSONRPC:
        return legacy.upgrade_params(operation, params)
    return legacy_proto.upgrade_params(operation, params)


def write_result(operation: Operation, dialect: Dialect, result: Json) -> object:
    if dialect.version == CURRENT:
        return result
    if dialect.binding is Binding.JSONRPC:
        return legacy.downgrade_result(operation, result)
    return legacy_proto.downgrade_result(operation, result)


def in_usual_form(operation: Operation, dialect: Dialect, result: object) -> object:
    """Over HTTP+JSON, the text of 0.3 lists push configs as an array, and its proto wraps them."""
    may_be_bare = operation is Operation.LIST_PUSH and dialect == Dialect(Binding.REST, LEGACY)
    return {"configs": result} if may_be_bare and isinstance(result, list) else result


def read_result(operation: Operation, dialect: Dialect, result: object) -> Json:
    result = as_meant(operation, dialect, result)
    if dialect.version == CURRENT:
        return as_object(result)
    if dialect.binding is Binding.JSONRPC:
        return legacy.upgrade_result(operation, result)
    return legacy_proto.upgrade_result(operation, result)
