"""Peers that misread the protocol version, or do not send it."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Scope

from a2a_interop._faults.altered_client import dropping
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import JSONRPC_0_3
from a2a_interop._faults.proof import Proof, agent_proof, pair_proof
from a2a_interop._gateway.ingress import before_request, set_header, with_body
from a2a_interop._kit.driving import Call, Seen, Send
from a2a_interop._subjects.calls.scenarios import PLAIN
from a2a_interop._subjects.versions import checks
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, VERSION_HEADER

_OF_THE_SERVER = [checks.absent_is_legacy, checks.explicit_legacy, checks.impossible]
_VERSIONS = [checks.header_sent, *_OF_THE_SERVER]


@asynccontextmanager
async def _never_sending(asked: Call) -> AsyncIterator[Send]:
    async def send(message: Json, seen: Seen) -> None:
        seen.answer("")

    yield send


def _reading(name: str, fails: Mapping[str, str], read: Callable[[str], str], **peer: Any) -> Proof:
    def rule(scope: Scope) -> None:
        headers = MutableHeaders(scope=scope)
        headers[VERSION_HEADER] = read(headers.get(VERSION_HEADER, ""))

    return agent_proof(f"version: {name}", fails, app=before_request(rule), **peer)


def _unread_in(method: str, fails: Mapping[str, str], *versions: str) -> Proof:
    def rule(request: Request, body: bytes) -> None:
        if f'"{method}"'.encode() in body and request.headers.get(VERSION_HEADER, "") in versions:
            MutableHeaders(scope=request.scope)[VERSION_HEADER] = CURRENT

    return agent_proof(f"version: not read in {method}", fails, app=with_body(rule))


PROOFS = [
    *(
        _unread_in(method, {"version/unsupported-refused": f"took up {method}"}, "99.0", "")
        for method in ("SendStreamingMessage", "ListTasks")
    ),
    _unread_in("SendMessage", {"version/default": "took up SendMessage"}, ""),
    _reading("never read", {"version/unsupported-refused": "99.0"}, lambda asked: CURRENT),
    _reading(
        "any minor",
        {"version/minor-refused": "1.99"},
        lambda asked: CURRENT if asked.startswith("1.") else asked,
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
