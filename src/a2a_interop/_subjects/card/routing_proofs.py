"""Cards that name another address, and clients that follow them well or badly."""

from contextlib import AbstractAsyncContextManager

import httpx

from a2a_interop._faults.altered_client import editing_requests, vague_errors
from a2a_interop._faults.proof import pair_proof
from a2a_interop._kit.driving import Call, Send
from a2a_interop._subjects.card.address_checks import error_names_cause, routing


def _calling_the_given_url(asked: Call) -> AbstractAsyncContextManager[Send]:
    def redirect(sent: httpx.Request) -> None:
        if sent.method == "POST":
            sent.url = httpx.URL(asked.url)

    return editing_requests(redirect)(asked)


PROOFS = [
    pair_proof("a card that names the address given", [routing]),
    pair_proof("a server under a path prefix", [routing], server_variant="path-prefix"),
    pair_proof("a card that names a second address", [routing], server_variant="split-address"),
    pair_proof(
        "a client that names a bind address in its error",
        [error_names_cause],
        server_variant="bind-address",
    ),
    pair_proof(
        "a card that names the bind address",
        [routing],
        "no call arrived",
        server_variant="bind-address",
    ),
    pair_proof(
        "a client that ignores the card's address",
        [routing],
        "but the client called",
        server_variant="split-address",
        client=_calling_the_given_url,
    ),
    pair_proof(
        "a client that does not say which address failed",
        [error_names_cause],
        "names 0.0.0.0",
        server_variant="bind-address",
        client=vague_errors,
    ),
]
