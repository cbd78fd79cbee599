"""Peers that lack what a card declares, offer what it does not, or use it wrongly."""

from dataclasses import replace

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_client import miscalling
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.guards import Guard
from a2a_interop._faults.proof import blocking, pair_proof, proofs_about
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.responses import NOT_FOUND, Buffered, rewriting
from a2a_interop._faults.work import ANSWER, agent_message
from a2a_interop._gateway.ingress import strip_header
from a2a_interop._kit.driving import operation_handler
from a2a_interop._reference import operations
from a2a_interop._subjects.capabilities import scenarios
from a2a_interop._subjects.capabilities.checks import binding, bindings_agree, extended, extension
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import (
    EXTENSIONS_HEADER,
    LEGACY,
    Binding,
    Dialect,
    ErrorCode,
    Operation,
)

EXTENSION = "https://extensions.example/audit/v1"
_REST = checks_on(scenarios.BOUND[0], binding)
_EXTENDED = checks_on(scenarios.EXTENDED_CARD[0], extended)
_capability = proofs_about("capability")


def requires_extension(card: Json) -> None:
    card["capabilities"]["extensions"] = [{"uri": EXTENSION, "required": True}]


class _StreamsAnyway(AlteredAgent):
    def _require(self, capability: str, code: ErrorCode) -> None:
        if capability != "streaming":
            super()._require(capability, code)


def _without_rest_routes(buffered: Buffered) -> None:
    if buffered.request.url.path.startswith("/message:"):
        buffered.status, buffered.body = 404, b"Not Found"


def _without_names_over_rest(buffered: Buffered) -> None:
    if buffered.request.url.path == "/message:send":
        buffered.body = buffered.body.replace(b',"filename":"pixel.png"', b"")


PROOFS = [
    _capability(
        "streams undeclared",
        {"card/undeclared-streaming": "a successful response"},
        base=_StreamsAnyway,
        capabilities={"streaming": False},
    ),
    _capability(
        "push is no method",
        {"card/undeclared-push": "-32601"},
        instead={ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED: ErrorCode.METHOD_NOT_FOUND},
    ),
    _capability(
        "the extended card crashes",
        {"card/undeclared-extended-card": "-32603"},
        before=refusing(ErrorCode.INTERNAL, Operation.EXTENDED_CARD),
    ),
    _capability(
        "the extended card is only declared",
        {"card/declared-extended-card": "-32004"},
        before=refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.EXTENDED_CARD),
        capabilities={"extendedAgentCard": True},
    ),
    _capability(
        "a required extension is not",
        {"card/required-extensions": "a successful response"},
        card=requires_extension,
    ),
    blocking(
        _capability(
            "with no task to name, push configs are just not found",
            direct=lambda prompt: agent_message(ANSWER),
            instead={ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED: ErrorCode.TASK_NOT_FOUND},
        ),
        "card/undeclared-push",
    ),
    blocking(
        _capability(
            "the extended card of 0.3 has no route",
            capabilities={"extendedAgentCard": True},
            dialects=[Dialect(Binding.REST, LEGACY)],
            app=Guard(
                lambda v: None if v.operation is Operation.EXTENDED_CARD else "",
                lambda _: NOT_FOUND,
            ),
        ),
        *("card/declared-extended-card", "auth/extended-card"),
    ),
    pair_proof(
        "a pair that uses all that the card offers",
        [binding, bindings_agree, extended, extension],
        grpc=True,
    ),
    pair_proof(
        "a 0.3 server that reads X-A2A-Extensions alone",
        checks_on(scenarios.WITH_EXTENSION[0], extension),
        app=strip_header(EXTENSIONS_HEADER),
        server_variant="legacy-card",
    ),
    pair_proof(
        "a server that lists HTTP+JSON and has no such routes",
        _REST,
        "HTTP 404",
        app=rewriting(_without_rest_routes),
    ),
    pair_proof(
        "a client that always uses JSON-RPC",
        _REST,
        "the client used JSONRPC",
        client=miscalling(lambda asked: replace(asked, binding=Binding.JSONRPC)),
    ),
    pair_proof(
        "a server that loses a file's name over HTTP+JSON",
        checks_on(scenarios.COMPARED[0], bindings_agree),
        "expected the same files",
        app=rewriting(_without_names_over_rest),
    ),
    pair_proof(
        "a server whose extended card is its public one",
        _EXTENDED,
        "without its extra skill",
        after={Operation.EXTENDED_CARD: lambda card: card["skills"].pop()},
    ),
    pair_proof(
        "a client that asks for the extended card with no credential",
        _EXTENDED,
        "HTTP 401",
        handlers={
            "extended_card": operation_handler(
                lambda asked, seen: operations.extended_card(replace(asked, headers={}), seen)
            )
        },
    ),
    pair_proof(
        "a server that does not read A2A-Extensions",
        checks_on(scenarios.WITH_EXTENSION[0], extension),
        "came with []",
        app=strip_header(EXTENSIONS_HEADER),
    ),
]
