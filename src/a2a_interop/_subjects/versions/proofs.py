"""Peers that misread the protocol version, or do not send it."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from a2a_interop._faults.altered_client import dropping
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.edits import setting
from a2a_interop._faults.guards import Incoming
from a2a_interop._faults.proof import Proof, pair_proof, proofs_about
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.responses import Buffered, chained, error_response, rewriting
from a2a_interop._gateway.ingress import (
    before_request,
    editing_body,
    set_header,
    strip_header,
    with_body,
)
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Seen, Send
from a2a_interop._subjects.calls.opening_scenarios import HEADER_ARRIVES
from a2a_interop._subjects.calls.other_versions import IMPOSSIBLE_VERSION
from a2a_interop._subjects.calls.scenarios import PLAIN
from a2a_interop._subjects.versions import checks
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, VERSION_HEADER, ErrorCode, Operation

_OF_THE_SERVER = [checks.absent_is_legacy, checks.explicit_legacy, checks.impossible]
_VERSIONS = [checks.header_sent, *_OF_THE_SERVER]
_BOTH = [JSONRPC, JSONRPC_0_3]
_NO_GET_TASK = refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.GET_TASK)
_version = proofs_about("version")


@asynccontextmanager
async def _never_sending(asked: Call) -> AsyncIterator[Send]:
    async def send(message: Json, seen: Seen) -> None:
        seen.answer("")

    yield send


def _reading(name: str, fails: Mapping[str, str], read: Callable[[str], str], **peer: Any) -> Proof:
    def rule(scope: Scope) -> None:
        headers = MutableHeaders(scope=scope)
        headers[VERSION_HEADER] = read(headers.get(VERSION_HEADER, ""))

    return _version(name, fails, app=before_request(rule), **peer)


def _unread(method: str, *versions: str) -> Ingress:
    def rule(request: Request, body: bytes) -> None:
        if f'"{method}"'.encode() in body and request.headers.get(VERSION_HEADER, "") in versions:
            MutableHeaders(scope=request.scope)[VERSION_HEADER] = CURRENT

    return with_body(rule)


def _unread_in(method: str, fails: Mapping[str, str], *versions: str) -> Proof:
    return _version(f"not read in {method}", fails, app=_unread(method, *versions))


def _asked(seen: Incoming) -> str:
    return seen.request.headers.get(VERSION_HEADER, "")


def _is_get_task(seen: Incoming) -> bool:
    return seen.operation is Operation.GET_TASK


def _sends_an_impossible_version(seen: Incoming) -> bool:
    return seen.operation is Operation.SEND and _asked(seen) == IMPOSSIBLE_VERSION


def _failing(applies: Callable[[Incoming], bool], code: ErrorCode) -> Ingress:
    """A gateway that answers some requests itself."""

    def rule(request: Request, body: bytes) -> Response | None:
        return error_response(body, code, "not here") if applies(Incoming(request, body)) else None

    return with_body(rule)


def _hides_unknown_tasks_of_messages(buffered: Buffered) -> None:
    if b'"SendMessage"' in buffered.request_body and b"-32001," in buffered.body:
        buffered.edit_documents(setting("code", ErrorCode.INTERNAL))


@editing_body
def _taking_new_names(request: Request, body: bytes) -> bytes:
    """Reads GetTask with no version as the tasks/get of 0.3."""
    return body if VERSION_HEADER in request.headers else body.replace(b'"GetTask"', b'"tasks/get"')


PROOFS = [
    *(
        _unread_in(method, {"version/unsupported-refused": f"took up {method}"}, "99.0", "")
        for method in ("SendStreamingMessage", "ListTasks")
    ),
    _unread_in("SendMessage", {"version/default": "took up SendMessage"}, ""),
    _reading("never read", {"version/unsupported-refused": "99.0"}, lambda asked: CURRENT),
    _reading("any minor", {}, lambda asked: CURRENT if asked.startswith("1.") else asked),
    _version(
        "a later minor crashes",
        {"version/minor-refused": "1.99, got error -32603"},
        app=_failing(lambda seen: _asked(seen) == "1.99", ErrorCode.INTERNAL),
    ),
    *(
        replace(
            _version(
                f"never read, and every GetTask gets {code.name}",
                {"version/unsupported-refused": "took up SendMessage"} | also,
                app=chained(_failing(_is_get_task, code), set_header(VERSION_HEADER, CURRENT)),
            ),
            family="version",
        )
        for code, also in (
            (ErrorCode.VERSION_NOT_SUPPORTED, {HEADER_ARRIVES: "GetTask gets error -32009"}),
            (ErrorCode.INTERNAL, {}),
        )
    ),
    *(
        replace(
            _reading(f"{name}, and no GetTask is served", fails, read, before=_NO_GET_TASK),
            family="version",
        )
        for name, fails, read in (
            ("read", {}, lambda asked: asked),
            ("1.0 assumed", {"version/default": "1.0 was served"}, lambda asked: asked or CURRENT),
        )
    ),
    replace(
        _version(
            "not read in SendMessage, whose errors a gateway hides",
            {"version/unsupported-refused": "took up SendMessage"},
            app=chained(
                rewriting(_hides_unknown_tasks_of_messages), _unread("SendMessage", "99.0")
            ),
        ),
        family="version",
    ),
    _version(
        "a header that a gateway drops",
        {HEADER_ARRIVES: "likely to drop it"},
        app=strip_header(VERSION_HEADER),
        dialects=[JSONRPC, REST],
    ),
    _version(
        "a header that a gateway drops before both versions",
        {HEADER_ARRIVES: "-32601"},
        app=strip_header(VERSION_HEADER),
        dialects=_BOTH,
    ),
    _version("methods of 1.0 in 0.3", app=_taking_new_names, dialects=_BOTH),
    _version(
        "1.0 assumed beside 0.3",
        {"version/default": "1.0 was served"},
        app=_unread("GetTask", ""),
        dialects=_BOTH,
    ),
    _reading(
        "compared whole",
        {"version/patch-ignored": "-32009"},
        lambda asked: asked if asked == CURRENT else "9.9",
    ),
    _reading("1.0 assumed", {"version/default": "1.0 was served"}, lambda asked: asked or CURRENT),
    _reading(
        "demanded of 0.3",
        {"version/default": "-32009"},
        lambda asked: asked or "9.9",
        dialects=[JSONRPC_0_3],
    ),
    pair_proof("a pair that agrees on its version", _VERSIONS),
    pair_proof(
        "a 0.3 server, which needs no version header",
        [*_VERSIONS, checks.survives_stripping],
        server_variant="legacy-card",
    ),
    pair_proof(
        "a 0.3 server that has no error of its own for an unknown version",
        _OF_THE_SERVER,
        server_variant="legacy-card",
        app=_failing(_sends_an_impossible_version, ErrorCode.INTERNAL),
    ),
    pair_proof(
        "a 1.0 server that has no error of its own for an unknown version",
        _OF_THE_SERVER,
        {checks.impossible.id: "got error -32603"},
        app=_failing(_sends_an_impossible_version, ErrorCode.INTERNAL),
    ),
    pair_proof("a pair that works although it declares no common version", [checks.none_in_common]),
    pair_proof(
        "a client that sends no version",
        checks_on(PLAIN[0], checks.header_sent),
        "got none",
        client=dropping(VERSION_HEADER, "POST"),
    ),
    pair_proof(
        "a server that takes every request for 1.0",
        _VERSIONS,
        {check.id: "got a successful response" for check in _OF_THE_SERVER},
        app=set_header(VERSION_HEADER, "1.0"),
    ),
    pair_proof(
        "a gateway that drops the version before a 1.0 server",
        [checks.survives_stripping, checks.absent_is_legacy],
        {"version/survives-stripping": "-32009"},
    ),
    pair_proof(
        "a client that takes a version mismatch for an empty answer",
        [checks.none_in_common],
        "no error was raised",
        client=_never_sending,
    ),
]
