"""Agents whose cards are unusual, and which must be called all the same."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Scope

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.guards import AS_ALICE, BEARER, Guard, requiring
from a2a_interop._faults.proof import Proof, agent_proof
from a2a_interop._faults.responses import NOT_FOUND, routed
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._gateway.listener import behind
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._peers.discovery import OLD_CARD_PATH
from a2a_interop._results import Verdict
from a2a_interop._wire.lenient import Json, as_object, object_in
from a2a_interop._wire.protocol import CARD_PATH, VERSION_HEADER, ErrorCode, Operation, major_minor


def _called(name: str, fails: Mapping[str, str] = {}, **options: Any) -> Proof:
    proof = agent_proof(f"called: {name}", fails, **options)
    return replace(proof, gives={"call/responds": Verdict.PASS})


def _for_1_1(card: Json) -> None:
    for interface in card["supportedInterfaces"]:
        interface["protocolVersion"] = "1.1"


def _serving_1_1(scope: Scope) -> None:
    """It refuses 1.0. The reference server behind it knows nothing else."""
    headers = MutableHeaders(scope=scope)
    asked = headers.get(VERSION_HEADER, "")
    if major_minor(asked) == "1.1":
        headers[VERSION_HEADER] = "1.0"
    elif asked == "1.0":
        headers[VERSION_HEADER] = "0.9"


def _for_0_2(version: str | None) -> Edit:
    def edit(card: Json) -> None:
        del card["preferredTransport"], card["protocolVersion"]
        card["supportsAuthenticatedExtendedCard"] = True
        card.update({"protocolVersion": version} if version else {})

    return edit


def _as_0_2_refuses(request: Request, body: bytes) -> Response | None:
    call = object_in(body)
    configuration = as_object(call.get("params")).get("configuration")
    if call.get("method") == "agent/getAuthenticatedExtendedCard":
        error = {"code": ErrorCode.METHOD_NOT_FOUND, "message": "Method not found"}
    elif isinstance(configuration, dict) and "acceptedOutputModes" not in configuration:
        error = {"code": ErrorCode.INVALID_PARAMS, "message": "acceptedOutputModes is required"}
    else:
        return None
    return JSONResponse({"jsonrpc": "2.0", "id": call.get("id"), "error": error})


def _serving_0_2(app: ASGIApp) -> ASGIApp:
    old_path = routed({CARD_PATH: NOT_FOUND, OLD_CARD_PATH: CARD_PATH})
    return behind([old_path, with_body(_as_0_2_refuses)], app)


def _naming(host: str) -> Edit:
    return lambda card: card.update(json.loads(json.dumps(card).replace(LOOPBACK, host)))


def _without_tags(card: Json) -> None:
    for skill in card["skills"]:
        skill["tags"] = []


def _without_versions(card: Json) -> None:
    for interface in card["supportedInterfaces"]:
        del interface["protocolVersion"]


PROOFS = [
    _called("no version", {"card/shape": "protocolVersion is required"}, card=_without_versions),
    _called("only 1.1", dialects=[JSONRPC, REST], card=_for_1_1, app=before_request(_serving_1_1)),
    _called("0.2.6", dialects=[JSONRPC_0_3], card=_for_0_2("0.2.6"), app=_serving_0_2),
    _called(
        "0.2 from before protocolVersion",
        {"card/shape": "0.2.4 or earlier"},
        dialects=[JSONRPC_0_3],
        card=_for_0_2(None),
        app=_serving_0_2,
    ),
    _called("0.3 with no tags", dialects=[JSONRPC_0_3], card=_without_tags),
    _called("1.0 with no tags", {"card/empty-fields": "tags"}, card=_without_tags),
    _called(
        "an extended card with no tags",
        dialects=[JSONRPC, REST],
        card=requiring(main=BEARER),
        app=Guard(),
        target=AS_ALICE,
        capabilities={"extendedAgentCard": True},
        after={Operation.EXTENDED_CARD: _without_tags},
    ),
    _called("localhost", {"card/same-origin": "another name"}, card=_naming("localhost")),
    _called("::1", {"card/same-origin": "another name"}, card=_naming("[::1]"), dialects=[REST]),
    _called("0.0.0.0", {"card/address-reach": "wildcard"}, card=_naming("0.0.0.0")),
]
