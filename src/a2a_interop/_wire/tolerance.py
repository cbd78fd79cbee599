"""The slips in a result that a tolerant ProtoJSON reader gets past."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect, Operation

WRAPPERS = ("task", "message", "statusUpdate", "artifactUpdate")
_FREE_FORM = ("metadata", "data")
_DEEPEST = 8
"""No object of the protocol lies deeper, and an agent's JSON may be nested without end."""
_SNAKE_JOINT = re.compile(r"(?<=[a-z])_([a-z])")
_SNAKE_KEY = re.compile(r'_[a-z][^"]{0,80}+":')
_STRAY_KEY = re.compile(r'"(?:kind|final)":')


def _may_have(key: re.Pattern[str], result: object) -> bool:
    """To search the text is far quicker than to go through a long result."""
    with suppress(RecursionError):
        return key.search(json.dumps(result)) is not None
    return True


def _in_each_object(value: object, rewrite: Callable[[Json], Json], depth: int = 0) -> object:
    if depth > _DEEPEST or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [_in_each_object(item, rewrite, depth + 1) for item in value]
    return {
        key: item if key in _FREE_FORM else _in_each_object(item, rewrite, depth + 1)
        for key, item in rewrite(value).items()
    }


def _camel_cased(value: Json) -> Json:
    names = {key: _SNAKE_JOINT.sub(lambda at: at[1].upper(), key) for key in value if "_" in key}
    names = {key: name for key, name in names.items() if name not in value}
    return {names.get(key, key): item for key, item in value.items()} if names else value


def without_strays(operation: Operation, dialect: Dialect, result: object) -> object:
    """Less the fields that are left over from 0.3 over JSON-RPC, and say nothing new."""
    if dialect == Dialect(Binding.JSONRPC, LEGACY) or not isinstance(result, dict):
        return result
    if not _may_have(_STRAY_KEY, result):
        return result
    is_event = operation.sends_message or operation.streams
    if is_event and _camel_cased(result).keys().isdisjoint(WRAPPERS):
        return result  # Its `kind` is all that says what it is.
    strays = ("kind", "final") if dialect.version == CURRENT else ("kind",)
    return _in_each_object(result, lambda each: {k: v for k, v in each.items() if k not in strays})


def as_meant(operation: Operation, dialect: Dialect, result: object) -> object:
    """Still in the dialect's own spelling."""
    if operation is Operation.EXTENDED_CARD:
        return result  # Some of its keys are names that the agent chose.
    if _may_have(_SNAKE_KEY, result):
        result = _in_each_object(result, _camel_cased)
    return without_strays(operation, dialect, result)
