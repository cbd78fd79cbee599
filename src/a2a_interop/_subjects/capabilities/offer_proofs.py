"""Trials of the checks on other bindings, the extended card and extensions."""

from dataclasses import replace
from functools import partial

from a2a_interop._core.case import probes
from a2a_interop._faults.altered_pair import miscalling, pair_proof
from a2a_interop._faults.altered_server import Buffered, rewriting
from a2a_interop._faults.scripted_servers import serving
from a2a_interop._gateway.ingress import strip_header
from a2a_interop._kit.driving import operation_handler
from a2a_interop._reference import operations
from a2a_interop._reference import stack as reference
from a2a_interop._reference.caller import connect
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._subjects.capabilities import offer_checks as checks
from a2a_interop._subjects.capabilities import offer_scenarios as offers
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import EXTENSIONS_HEADER, Binding

_REST = probes(offers.BOUND[0], checks.binding)
_EXTENDED = probes(offers.EXTENDED_CARD[0], checks.extended)


class _WithOneCard(FullAgent):
    def _extended_card(self, request: Request) -> Json:
        return self.card


def _without_rest_routes(buffered: Buffered) -> None:
    if buffered.request.url.path.startswith("/message:"):
        buffered.status, buffered.body = 404, b"Not Found"


def _without_names_over_rest(buffered: Buffered) -> None:
    if buffered.request.url.path == "/message:send":
        buffered.body = buffered.body.replace(b',"filename":"pixel.png"', b"")


PROOFS = [
    pair_proof(
        "a pair that uses all that the card offers",
        [
            *probes(offers.BOUND, checks.binding),
            *probes(offers.COMPARED, checks.bindings_agree),
            *probes(offers.EXTENDED_CARD, checks.extended),
            *probes(offers.WITH_EXTENSION, checks.extension),
        ],
        client=connect,
        server=partial(reference.build, grpc=True),
    ),
    pair_proof(
        "a 0.3 server that reads X-A2A-Extensions alone",
        probes(offers.WITH_EXTENSION[0], checks.extension),
        client=connect,
        app=strip_header(EXTENSIONS_HEADER),
        server_variant="legacy-card",
    ),
    pair_proof(
        "a server that lists HTTP+JSON and has no such routes",
        _REST,
        {"call/binding": "HTTP 404"},
        app=rewriting(_without_rest_routes),
    ),
    pair_proof(
        "a client that always uses JSON-RPC",
        _REST,
        {"call/binding": "the client used JSONRPC"},
        client=miscalling(lambda asked: replace(asked, binding=Binding.JSONRPC)),
    ),
    pair_proof(
        "a server that loses a file's name over HTTP+JSON",
        probes(offers.COMPARED[0], checks.bindings_agree),
        {"call/bindings-agree": "expected the same files"},
        app=rewriting(_without_names_over_rest),
    ),
    pair_proof(
        "a server whose extended card is its public one",
        _EXTENDED,
        {"card/extended": "without its extra skill"},
        server=serving(_WithOneCard),
    ),
    pair_proof(
        "a client that asks for the extended card with no credential",
        _EXTENDED,
        {"card/extended": "HTTP 401"},
        handlers={
            "extended_card": operation_handler(
                lambda asked, seen: operations.extended_card(replace(asked, headers={}), seen)
            )
        },
    ),
    pair_proof(
        "a server that does not read A2A-Extensions",
        probes(offers.WITH_EXTENSION[0], checks.extension),
        {"rpc/extension": "came with []"},
        client=connect,
        app=strip_header(EXTENSIONS_HEADER),
    ),
]
