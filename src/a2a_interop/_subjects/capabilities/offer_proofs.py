"""Proofs of the checks on other bindings, the extended card and extensions."""

from dataclasses import replace

from a2a_interop._faults.altered_client import miscalling
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.responses import Buffered, rewriting
from a2a_interop._gateway.ingress import strip_header
from a2a_interop._kit.driving import operation_handler
from a2a_interop._reference import operations
from a2a_interop._subjects.capabilities.checks import binding, bindings_agree, extended, extension
from a2a_interop._subjects.capabilities.scenarios import (
    BOUND,
    COMPARED,
    EXTENDED_CARD,
    WITH_EXTENSION,
)
from a2a_interop._wire.protocol import EXTENSIONS_HEADER, Binding, Operation

_REST = checks_on(BOUND[0], binding)
_EXTENDED = checks_on(EXTENDED_CARD[0], extended)


def _without_rest_routes(buffered: Buffered) -> None:
    if buffered.request.url.path.startswith("/message:"):
        buffered.status, buffered.body = 404, b"Not Found"


def _without_names_over_rest(buffered: Buffered) -> None:
    if buffered.request.url.path == "/message:send":
        buffered.body = buffered.body.replace(b',"filename":"pixel.png"', b"")


PROOFS = [
    pair_proof(
        "a pair that uses all that the card offers",
        [binding, bindings_agree, extended, extension],
        grpc=True,
    ),
    pair_proof(
        "a 0.3 server that reads X-A2A-Extensions alone",
        checks_on(WITH_EXTENSION[0], extension),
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
        checks_on(COMPARED[0], bindings_agree),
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
        checks_on(WITH_EXTENSION[0], extension),
        "came with []",
        app=strip_header(EXTENSIONS_HEADER),
    ),
]
