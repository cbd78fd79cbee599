"""An altered agent's `before` hooks, which change a request's parameters in place or refuse it."""

from collections.abc import Callable

from a2a_interop._faults.edits import Edit, without
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import ErrorCode, Operation

Before = Callable[[Request], object]


def refusing_if(is_due: Before, code: ErrorCode, words: str) -> Before:
    def before(request: Request) -> None:
        if is_due(request):
            raise Refusal(code, words)

    return before


def refusing(code: ErrorCode, *operations: Operation, words: str = "not here") -> Before:
    return refusing_if(lambda request: request.operation in operations, code, words)


def ignoring(key: str) -> Before:
    return lambda request: without(key)(request.params)


def message_of(request: Request) -> Json:
    return as_object(request.params.get("message"))


def returns_immediately(request: Request) -> bool:
    return bool(as_object(request.params.get("configuration")).get("returnImmediately"))


def in_messages(edit: Edit) -> Before:
    return lambda request: edit(message_of(request))
