"""Cards that cannot be found or lead elsewhere, and clients that follow them well or badly."""

from contextlib import AbstractAsyncContextManager

import httpx
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from a2a_interop._faults.altered_client import editing_requests, vague_errors
from a2a_interop._faults.proof import Proof, agent_proof, pair_proof
from a2a_interop._faults.responses import NOT_FOUND, routed
from a2a_interop._kit import script
from a2a_interop._kit.driving import Call, Send
from a2a_interop._peers.discovery import OLD_CARD_PATH
from a2a_interop._subjects.card.routing_checks import error_names_cause, routing
from a2a_interop._wire.protocol import CARD_PATH


def _no_card(name: str, reason: str, response: Response) -> Proof:
    fails = {"card/available": reason}
    return agent_proof(f"in place of the card, {name}", fails, app=routed({CARD_PATH: response}))


def _calling_the_given_url(asked: Call) -> AbstractAsyncContextManager[Send]:
    def redirect(sent: httpx.Request) -> None:
        if sent.method == "POST":
            sent.url = httpx.URL(asked.url)

    return editing_requests(redirect)(asked)


PROOFS = [
    _no_card("nothing", "HTTP 404", NOT_FOUND),
    _no_card(
        "a demand for a query",
        "which agent?",
        JSONResponse({"error": "which agent?"}, 400),
    ),
    _no_card("a login page", "a login page", HTMLResponse("<html>Sign in</html>")),
    _no_card("a web page", "an HTML page", HTMLResponse("<html>Welcome</html>")),
    _no_card("a list", "no agent card", JSONResponse([])),
    _no_card("half of one", "not JSON", Response('{"name": "a', media_type="application/json")),
    _no_card("a loop", "redirects without end", RedirectResponse(CARD_PATH)),
    _no_card(
        "a redirect to another origin",
        "a redirect to https://new.invalid/agents/a/card.json?stage=2; check that URL",
        RedirectResponse("https://new.invalid/agents/a/card.json?stage=2", 301),
    ),
    agent_proof(
        "a card only where 0.2 had it",
        {"card/well-known-path": OLD_CARD_PATH},
        app=routed({CARD_PATH: NOT_FOUND, OLD_CARD_PATH: CARD_PATH}),
    ),
    agent_proof(
        "a stale deployment",
        {"card/identity": 'the version "99.0"'},
        target={"expect_version": "99.0", "card_only": True},
    ),
    agent_proof("the expected deployment", target={"expect_name": script.NAME, "card_only": True}),
    agent_proof(
        "a card behind a redirect",
        app=routed({CARD_PATH: RedirectResponse("/card", 308), "/card": CARD_PATH}),
    ),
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
