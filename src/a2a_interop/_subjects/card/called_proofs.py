"""Agents whose cards are unusual, and which must be called all the same."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.guards import AS_ALICE, BEARER, Guard, requiring
from a2a_interop._faults.proof import Proof, agent_proof, passing
from a2a_interop._faults.responses import NOT_FOUND, chained, error_response, routed
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._peers.discovery import OLD_CARD_PATH
from a2a_interop._wire.lenient import Json, as_object, object_in
from a2a_interop._wire.protocol import CARD_PATH, VERSION_HEADER, ErrorCode, Operation, major_minor


def _called(name: str, fails: Mapping[str, str] = {}, **options: Any) -> Proof:
    return passing(agent_proof(f"called: {name}", fails, **options), "call/responds")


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
        return error_response(body, ErrorCode.METHOD_NOT_FOUND, "Method not found")
    if isinstance(configuration, dict) and "acceptedOutputModes" not in configuration:
        return error_response(body, ErrorCode.INVALID_PARAMS, "acceptedOutputModes is required")
    return None


_SERVING_0_2 = chained(
    routed({CARD_PATH: NOT_FOUND, OLD_CARD_PATH: CARD_PATH}), with_body(_as_0_2_refuses)
)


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
    _called("0.2.6", dialects=[JSONRPC_0_3], card=_for_0_2("0.2.6"), app=_SERVING_0_2),
    _called(
        "0.2 from before protocolVersion",
        {"card/shape": "0.2.4 or earlier"},
        dialects=[JSONRPC_0_3],
        card=_for_0_2(None),
        app=_SERVING_0_2,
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
